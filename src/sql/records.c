/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that inserts rows. */

#include "config.h"

#include "sql/records.h"

#include "sql/filling.h"

struct model_filling {
	/* First, so that a sink can take the whole for it. */
	struct filling filling;
	const struct job *job;
};

static void take_op(void *arg, const struct op *op)
{
	struct model_filling *all = arg;

	op_cells(all->job, op, all->filling.cells);
	filling_insert(&all->filling, RECORD_OPS);
}

static void take_packet(void *filling, const struct packet *packet)
{
	packet_cells(packet, ((struct filling *)filling)->cells);
	filling_insert(filling, RECORD_PACKETS);
}

static void take_message(void *filling, const struct message *message)
{
	message_cells(message, ((struct filling *)filling)->cells);
	filling_insert(filling, RECORD_MESSAGES);
}

static void take_region(void *filling, const struct region *region)
{
	region_cells(region, ((struct filling *)filling)->cells);
	filling_insert(filling, RECORD_REGIONS);
}

int sql_add_records(sqlite3 *db, struct model *model, unsigned int kinds)
{
	const struct job *job = &model->job;
	struct model_filling all = { .job = job };
	struct filling *filling = &all.filling;
	struct sink sink = { .op = kinds & 1U << RECORD_OPS ? take_op : NULL,
			     .packet = kinds & 1U << RECORD_PACKETS ? take_packet : NULL,
			     .message = kinds & 1U << RECORD_MESSAGES ? take_message : NULL,
			     .region = kinds & 1U << RECORD_REGIONS ? take_region : NULL };

	/* Of counters, `ops` would have just some of those that were left pending. */
	if (job_has_only_counters(job) && (sink.op || sink.packet || sink.message)) {
		job->trace->warn("",
				 "the tables messages, ops and packets are empty: " ONLY_COUNTERS);
		sink.op = NULL;
	}
	filling_begin(filling, db, kinds & MODEL_RECORDS);
	for (size_t i = 0; i < job->endpoint_count; i++) {
		endpoint_cells(model, job->endpoints[i], filling->cells);
		filling_insert(filling, RECORD_ENDPOINTS);
	}
	for (size_t i = 0; i < job->nic_count; i++) {
		nic_cells(job->nics[i], filling->cells);
		filling_insert(filling, RECORD_NICS);
	}
	if (!filling->code && (sink.op || sink.packet || sink.message || sink.region))
		model_run(model, &(struct sink_list){ &sink, .parts = &all }, 1);
	return filling_end(filling);
}
