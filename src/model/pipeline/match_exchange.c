/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A message within a host never leaves its rank. Between hosts, only the sender's side travels. */

#include "config.h"

#include "model/pipeline/match_exchange.h"

#include <stdlib.h>

#include "model/match/event.h"
#include "model/sink/pack.h"

static uint64_t key_of(const void *item)
{
	const struct match_event *event = item;

	return event->kind == MATCH_HOST_LOSS ? EXCHANGE_BROADCAST : event->dst;
}

/* An event whose receiver is not in the trace is only counted, which any rank can do. */
static unsigned int rank_of(const void *arg, uint64_t key)
{
	const struct job *job = arg;
	const struct endpoint *receiver = job_endpoint(job, key);

	return receiver ? host_of(receiver)->reader_rank : job->trace->comm->rank;
}

static void pack_pointers(struct packer *packer, const void *job, void *item)
{
	struct match_event *event = item;

	if (event->kind != MATCH_PACKET)
		return;
	if (is_unpacking(packer))
		event->packet = memory_resize(NULL, 1, sizeof(*event->packet));
	pack_value(packer, *event->packet);
	pack_packet_pointers(packer, job, event->packet);
	if (!is_unpacking(packer))
		free(event->packet);
}

const struct exchange_class match_event_class = { sizeof(struct match_event), key_of, rank_of,
						  pack_pointers };
