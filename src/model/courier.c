/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A message within a host never leaves its reader, and one between hosts sends only its sender's
 * halves. */

#include "config.h"

#include "model/courier.h"

#include <stdlib.h>

#include "model/carry.h"

void courier_open(struct courier *courier, const struct job *job)
{
	unsigned int members = job->trace->comm->size;

	*courier = (struct courier){ job, memory_zalloc(job->endpoint_count, sizeof(uint32_t)),
				     memory_zalloc(members, sizeof(struct packer)),
				     .out = memory_zalloc(members, sizeof(struct buffer)) };
	for (size_t i = 0; i < job->endpoint_count; i++)
		courier->joiners[i] = host_of(job->endpoints[i])->reader;
}

static void pack_row(struct packer *packer, const struct job *job, struct half *half)
{
	if (is_unpacking(packer))
		half->row = memory_resize(NULL, 1, sizeof(*half->row));
	pack_value(packer, *half->row);
	pack_packet_pointers(packer, job, half->row);
	if (!is_unpacking(packer))
		free(half->row);
}

static void add_for_rank(struct courier *courier, unsigned int member, uint32_t host,
			 struct half *half)
{
	struct packer *bag = &courier->bags[member];

	buffer_add(&bag->out, (const char *)&host, sizeof(host));
	buffer_add(&bag->out, (const char *)half, sizeof(*half));
	if (half->kind == HALF_PACKET)
		pack_row(bag, courier->job, half);
}

void courier_collect(struct courier *courier, uint32_t host, struct halves *halves, int64_t limit)
{
	const struct comm *comm = courier->job->trace->comm;

	for_each(half, halves->each, halves->count) {
		if (half->at >= limit)
			return;
		if (half->kind == HALF_LOSSY) {
			for (unsigned int member = 0; member < comm->size; member++)
				if (member != comm->rank)
					add_for_rank(courier, member, host, half);
		} else if (half->to < courier->job->endpoint_count &&
			   courier->joiners[half->to] != comm->rank) {
			add_for_rank(courier, courier->joiners[half->to], host, half);
			half->kind = HALF_GONE;
		}
	}
}

void courier_deliver(struct courier *courier, struct halves *(*place)(void *arg, uint32_t host),
		     void *arg)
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
		struct half *half;
		uint32_t host = 0;

		pack_value(&packer, host);
		half = halves_push(place(arg, host));
		pack_value(&packer, *half);
		if (half->kind == HALF_PACKET)
			pack_row(&packer, courier->job, half);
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
