/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A message within a host never leaves its reader, and one between hosts sends only its sender's
 * halves. */

#include "config.h"

#include "model/pipeline/exchange.h"

#include <stdlib.h>

#include "model/sink/pack.h"

void courier_open(struct courier *courier, const struct job *job)
{
	unsigned int members = job->trace->comm->size;

	*courier = (struct courier){ job, memory_zalloc(job->endpoint_count, sizeof(uint32_t)),
				     memory_zalloc(members, sizeof(struct packer)),
				     .out = memory_zalloc(members, sizeof(struct buffer)) };
	for (size_t i = 0; i < job->endpoint_count; i++)
		courier->joiners[i] = host_of(job->endpoints[i])->reader_rank;
}

static void pack_row(struct packer *packer, const struct job *job, struct match_event *match_event)
{
	if (is_unpacking(packer))
		match_event->packet = memory_resize(NULL, 1, sizeof(*match_event->packet));
	pack_value(packer, *match_event->packet);
	pack_packet_pointers(packer, job, match_event->packet);
	if (!is_unpacking(packer))
		free(match_event->packet);
}

static void add_for_rank(struct courier *courier, unsigned int member, uint32_t host,
			 struct match_event *match_event)
{
	struct packer *bag = &courier->bags[member];

	buffer_add(&bag->out, (const char *)&host, sizeof(host));
	buffer_add(&bag->out, (const char *)match_event, sizeof(*match_event));
	if (match_event->kind == MATCH_PACKET)
		pack_row(bag, courier->job, match_event);
}

void courier_collect(struct courier *courier, uint32_t host, struct match_events *match_events,
		     int64_t limit)
{
	const struct comm *comm = courier->job->trace->comm;

	for_each(match_event, match_events->each, match_events->count) {
		if (match_event->time >= limit)
			return;
		if (match_event->kind == MATCH_HOST_LOSS) {
			for (unsigned int member = 0; member < comm->size; member++)
				if (member != comm->rank)
					add_for_rank(courier, member, host, match_event);
		} else if (match_event->dst < courier->job->endpoint_count &&
			   courier->joiners[match_event->dst] != comm->rank) {
			add_for_rank(courier, courier->joiners[match_event->dst], host,
				     match_event);
			match_event->kind = HALF_GONE;
		}
	}
}

void courier_deliver(struct courier *courier,
		     struct match_events *(*place)(void *arg, uint32_t host), void *arg)
{
	const struct comm *comm = courier->job->trace->comm;
	struct packer packer;

	for (unsigned int member = 0; member < comm->size; member++) {
		courier->out[member] = courier->bags[member].out;
		courier->bags[member].out.len = 0;
	}
	comm->alltoall(courier->out, &courier->in);
	packer = (struct packer){ .in = buffer_text(&courier->in) };
	while (packer.in < courier->in.data + courier->in.len) {
		struct match_event *match_event;
		uint32_t host = 0;

		pack_value(&packer, host);
		match_event = halves_push(place(arg, host));
		pack_value(&packer, *match_event);
		if (match_event->kind == MATCH_PACKET)
			pack_row(&packer, courier->job, match_event);
	}
}

void courier_close(struct courier *courier)
{
	for_each(bag, courier->bags, courier->job->trace->comm->size)
		buffer_free(&bag->out);
	buffer_free(&courier->in);
	free(courier->joiners);
	free(courier->bags);
	free(courier->out);
}
