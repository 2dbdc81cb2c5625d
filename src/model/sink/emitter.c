/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds what the sinks of a pass want. */

#include "config.h"

#include "model/sink/emitter.h"

struct emitter emitter_for(const struct sink_list *sinks, struct span range)
{
	struct emitter emitter = { sinks, .range = range };

	for (const struct sink_list *each = sinks; each; each = each->next) {
		emitter.wants.op |= each->sink->op != NULL;
		emitter.wants.packet |= each->sink->packet != NULL;
		emitter.wants.packet_time |= each->sink->packet_time != NULL;
		emitter.wants.message |= each->sink->message != NULL;
		emitter.wants.unjoined |= each->sink->unjoined != NULL;
		emitter.wants.region |= each->sink->region != NULL;
		emitter.wants.unreceived |= each->sink->unreceived != NULL;
		emitter.wants.incident |= each->sink->incident != NULL;
		emitter.wants.transfer |= each->sink->transfer != NULL;
		emitter.wants.wait |= each->sink->wait != NULL;
		emitter.wants.flow |= each->sink->flow != NULL;
		emitter.wants.any_op |= each->sink->any_op != NULL;
		emitter.wants.completion_wait |= each->sink->completion_wait != NULL;
		emitter.wants.mpi_call |= each->sink->mpi_call != NULL;
	}
	return emitter;
}
