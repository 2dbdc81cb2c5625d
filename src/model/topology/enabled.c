/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The event names behind each member of struct enabled_events. */

#include "config.h"

#include "model/topology/enabled.h"

#include "model/bind/binder.h"

#define OURS "efa:setup_* efa:record_* efa:op_* efa:packet_* efa:wait_busy efa:wait_peek"
#define UPSTREAM                                                                            \
	"efa:send_begin_msg_context efa:recv_begin_msg_context efa:read_begin_msg_context " \
	"efa:write_begin_msg_context efa:post_* efa:handle_* efa:data_path_direct_* efa_rdm:*"

#define MEMBER(name) offsetof(struct enabled_events, name)

static const struct family {
	size_t member;
	const char *names;
} families[] = {
	{ MEMBER(any), OURS " efa:wait_* efa:count_* " UPSTREAM },
	{ MEMBER(ours), OURS },
	{ MEMBER(ops),
	  "efa:op_send efa:op_send_inject efa:op_recv efa:op_read efa:op_write efa:op_atomic" },
	{ MEMBER(op_errors), "efa:op_error" },
	{ MEMBER(packet_posts), "efa:packet_send* efa:packet_read efa:packet_write" },
	{ MEMBER(packet_arrivals), "efa:packet_recv* efa:packet_remote_write" },
	{ MEMBER(eagain), "efa:wait_busy" },
	{ MEMBER(poll_gaps), "efa:wait_gap" },
	{ MEMBER(idle_polls), "efa:wait_idle" },
	{ MEMBER(counters), "efa:count_endpoint" },
	{ MEMBER(domains), "efa:setup_domain" },
	{ MEMBER(nics), "efa:setup_card" },
	{ MEMBER(regions), "efa:setup_region" },
	{ MEMBER(device_mrs), "efa:setup_pin" },
	{ MEMBER(options), "efa:record_options" },
	{ MEMBER(hw_counters), "efa:record_counter" },
	{ MEMBER(limit), "efa:record_limit" },
	{ MEMBER(snapshot), "efa:record_snapshot" },
};

void enabled_events_add(struct enabled_events *enabled, const struct ctf_trace_class *trace_class)
{
	for_each(event, trace_class->event_classes, trace_class->event_class_count) {
		for_each(family, families,
			 event->stream_class->clock_class ? COUNT_OF(families) : 0) {
			bool *is_enabled = (bool *)((char *)enabled + family->member);

			*is_enabled = *is_enabled || event_name_match(family->names, event->name);
		}
	}
}
