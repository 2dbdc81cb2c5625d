/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that inserts rows. */

#include "config.h"

#include "sql/model_tables.h"

#include "model/runtime/describe.h"
#include "output/tables/fabric.h"
#include "output/tables/messages.h"
#include "sql/record_inserter.h"

struct model_inserter {
	struct record_inserter inserter;
	const struct job *job;
};

static void on_op(void *arg, const struct op *op)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_OPS, &(struct op_row){ state->job, op });
}

static void on_packet(void *arg, const struct packet *packet)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_PACKETS, packet);
}

static void on_message(void *arg, const struct message *message)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_MESSAGES,
			    &(struct message_row){ message, state->job });
}

static void on_region(void *arg, const struct region *region)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_REGIONS, region);
}

int sql_add_model_tables(sqlite3 *db, struct model *model, unsigned int kinds)
{
	const struct job *job = &model->job;
	struct model_inserter state = { .job = job };
	struct record_inserter *inserter = &state.inserter;
	struct sink sink = { .op = kinds & 1U << RECORD_OPS ? on_op : NULL,
			     .packet = kinds & 1U << RECORD_PACKETS ? on_packet : NULL,
			     .message = kinds & 1U << RECORD_MESSAGES ? on_message : NULL,
			     .region = kinds & 1U << RECORD_REGIONS ? on_region : NULL };

	/*
	 * With only counters, `ops` would have just a few of the operations that were left pending.
	 */
	if (job_has_only_counters(job) && (sink.op || sink.packet || sink.message)) {
		job->trace->warn("",
				 "the tables messages, ops and packets are empty: " ONLY_COUNTERS);
		sink.op = NULL;
	}
	record_inserter_open(inserter, db, kinds & MODEL_RECORDS);
	for_each(endpoint, job->endpoints, job->endpoint_count)
		record_inserter_add(inserter, RECORD_ENDPOINTS,
				    &(struct endpoint_row){ model, *endpoint });
	for_each(nic, job->nics, job->nic_count)
		record_inserter_add(inserter, RECORD_NICS, *nic);
	if (!inserter->code && (sink.op || sink.packet || sink.message || sink.region))
		model_run(model, &(struct sink_list){ &sink, .parts = &state }, 1);
	return record_inserter_close(inserter);
}
