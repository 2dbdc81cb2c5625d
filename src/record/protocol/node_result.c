/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds up the nodes' results. */

#include "config.h"

#include "record/protocol/node_result.h"

#include "base/text.h"

void node_result_add(struct node_result *sum, const struct node_result *part)
{
	sum->bytes += part->bytes;
	sum->lost_events += part->lost_events;
	sum->flags |= part->flags;
	sum->plugin_processes += part->plugin_processes;
	sum->excluded_processes += part->excluded_processes;
	sum->traced_processes += part->traced_processes;
	sum->surviving_processes += part->surviving_processes;
	sum->untraced_processes += part->untraced_processes;
	sum->truncated_streams += part->truncated_streams;
	sum->stalled_buffers += part->stalled_buffers;
	sum->finished_recorders += part->finished_recorders;
	sum->killed_recorders += !part->finished_recorders;
	if (part->buffer_size > sum->buffer_size)
		sum->buffer_size = part->buffer_size;
	if (part->max_size > sum->max_size)
		sum->max_size = part->max_size;
	if (part->untraced_processes)
		text_copy(sum->untraced_reason, part->untraced_reason);
	if (*part->other_provider)
		text_copy(sum->other_provider, part->other_provider);
}
