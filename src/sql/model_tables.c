/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that inserts rows. */

#include "config.h"

#include "sql/model_tables.h"

#include "sql/record_inserter.h"

struct model_inserter {
	/* First, so that a sink can take the whole for it. */
	struct record_inserter inserter;
	const struct job *job;
};

static void on_op(void *arg, const struct op *op)
{
	struct model_inserter *all = arg;

	op_cells(all->job, op, all->inserter.cells);
	record_inserter_add(&all->inserter, RECORD_OPS);
}

static void on_packet(void *inserter, const struct packet *packet)
{
	packet_cells(packet, ((struct record_inserter *)inserter)->cells);
	record_inserter_add(inserter, RECORD_PACKETS);
}

static void on_message(void *inserter, const struct message *message)
{
	message_cells(message, ((struct record_inserter *)inserter)->cells);
	record_inserter_add(inserter, RECORD_MESSAGES);
}

static void on_region(void *inserter, const struct region *region)
{
	region_cells(region, ((struct record_inserter *)inserter)->cells);
	record_inserter_add(inserter, RECORD_REGIONS);
}

int sql_add_records(sqlite3 *db, struct model *model, unsigned int kinds)
{
	const struct job *job = &model->job;
	struct model_inserter all = { .job = job };
	struct record_inserter *inserter = &all.inserter;
	struct sink sink = { .op = kinds & 1U << RECORD_OPS ? on_op : NULL,
			     .packet = kinds & 1U << RECORD_PACKETS ? on_packet : NULL,
			     .message = kinds & 1U << RECORD_MESSAGES ? on_message : NULL,
			     .region = kinds & 1U << RECORD_REGIONS ? on_region : NULL };

	/* Of counters, `ops` would have just some of those that were left pending. */
	if (job_has_only_counters(job) && (sink.op || sink.packet || sink.message)) {
		job->trace->warn("",
				 "the tables messages, ops and packets are empty: " ONLY_COUNTERS);
		sink.op = NULL;
	}
	record_inserter_open(inserter, db, kinds & MODEL_RECORDS);
	for (size_t i = 0; i < job->endpoint_count; i++) {
		endpoint_cells(model, job->endpoints[i], inserter->cells);
		record_inserter_add(inserter, RECORD_ENDPOINTS);
	}
	for (size_t i = 0; i < job->nic_count; i++) {
		nic_cells(job->nics[i], inserter->cells);
		record_inserter_add(inserter, RECORD_NICS);
	}
	if (!inserter->code && (sink.op || sink.packet || sink.message || sink.region))
		model_run(model, &(struct sink_list){ &sink, .parts = &all }, 1);
	return record_inserter_close(inserter);
}
