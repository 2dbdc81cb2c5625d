/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that inserts rows. */

#include "config.h"

#include "sql/model_tables.h"

#include <stdlib.h>

#include "analysis/doctor/open_waits.h"
#include "model/runtime/describe.h"
#include "output/tables/fabric.h"
#include "output/tables/messages.h"
#include "output/tables/mpi.h"
#include "output/tables/stacks.h"
#include "output/tables/waits.h"
#include "sql/record_inserter.h"

struct model_inserter {
	struct record_inserter inserter;
	const struct model *model;
};

static void on_op(void *arg, const struct op *op)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_OPS, &(struct op_row){ state->model, op });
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
			    &(struct message_row){ message, &state->model->job });
}

static void on_region(void *arg, const struct region *region)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_REGIONS, region);
}

static void on_transfer(void *arg, const struct transfer *transfer)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_TRANSFERS, transfer);
}

static void on_wait(void *arg, const struct wait *wait)
{
	struct model_inserter *state = arg;

	record_inserter_add(&state->inserter, RECORD_WAITS,
			    &(struct wait_row){ state->model, wait });
}

static void on_mpi_call(void *arg, const struct mpi_call *call)
{
	struct model_inserter *state = arg;
	const struct ctf_reading *range = state->model->reading;

	if (call->args.span.begin >= range->begin && call->args.span.begin <= range->end)
		record_inserter_add(&state->inserter, RECORD_MPI_CALLS,
				    &(struct mpi_call_row){ state->model, call });
}

static void add_mpi_process(struct model_inserter *state, const struct mpi_process *process)
{
	for_each(site, process->sites, process->site_count)
		record_inserter_add(&state->inserter, RECORD_MPI_SITES,
				    &(struct mpi_site_row){ state->model, *site });
	for_each(call, process->calls, process->call_count)
		if (mpi_call_is_open(call))
			on_mpi_call(state, call);
}

static void add_stacks(struct record_inserter *inserter, const struct model *model)
{
	static const struct code_location unknown;
	struct stack_list stacks = { 0 };

	stacks_read(&stacks, &model->job, &model->clocks, false);
	for_each(stack, stacks.each, stacks.count) {
		struct code_location *locations;
		size_t count;

		if (stack->time < model->reading->begin || stack->time > model->reading->end)
			continue;
		locations = stack_locations(stack, model->locations, &count);
		for (size_t i = 0; i < count; i++)
			record_inserter_add(inserter, RECORD_STACKS,
					    &(struct frame_row){ stack, i, &locations[i] });
		if (!count)
			record_inserter_add(inserter, RECORD_STACKS,
					    &(struct frame_row){ stack, -1, &unknown });
		free(locations);
	}
	stacks_free(&stacks);
}

/* A database takes its rows from one thread. */
static void run_model(struct model *model, const struct sink_list *sinks)
{
	unsigned int threads = model->reading->threads;

	model->reading->threads = 1;
	if (sinks->sink->wait)
		model_run_with_open_waits(model, sinks);
	else
		model_run(model, sinks, 1);
	model->reading->threads = threads;
}

int sql_add_model_tables(sqlite3 *db, struct model *model, unsigned int kinds)
{
	const struct job *job = &model->job;
	struct model_inserter state = { .model = model };
	struct record_inserter *inserter = &state.inserter;
	struct sink sink = { .op = kinds & 1U << RECORD_OPS ? on_op : NULL,
			     .packet = kinds & 1U << RECORD_PACKETS ? on_packet : NULL,
			     .message = kinds & 1U << RECORD_MESSAGES ? on_message : NULL,
			     .region = kinds & 1U << RECORD_REGIONS ? on_region : NULL,
			     .transfer = kinds & 1U << RECORD_TRANSFERS ? on_transfer : NULL,
			     .wait = kinds & 1U << RECORD_WAITS ? on_wait : NULL,
			     .mpi_call =
				     kinds & 1U << RECORD_MPI_CALLS && model->mpi.has_call_events ?
					     on_mpi_call :
					     NULL };

	/*
	 * With only counters, `ops` would have just a few of the operations that were left pending.
	 */
	if (job_has_only_counters(job) &&
	    (sink.op || sink.packet || sink.message || sink.transfer)) {
		job->trace->warn(
			"",
			"the tables messages, ops, packets and transfers are empty: " ONLY_COUNTERS);
		sink.op = NULL;
	} else if (job_has_only_counters(job) && sink.wait) {
		job->trace->warn("",
				 "the trace has only counters, so the table waits has only those "
				 "that the trace ends in");
	}
	if (job_has_only_counters(job) && model->mpi.site_count && kinds & 1U << RECORD_MPI_CALLS)
		job->trace->warn("", "the trace has only counters, so the table mpi_calls has only "
				     "those that the trace ends in");
	record_inserter_open(inserter, db, kinds & MODEL_RECORDS);
	for_each(endpoint, job->endpoints, job->endpoint_count)
		record_inserter_add(inserter, RECORD_ENDPOINTS,
				    &(struct endpoint_row){ model, *endpoint });
	for_each(nic, job->nics, job->nic_count)
		record_inserter_add(inserter, RECORD_NICS, *nic);
	if (kinds & 1U << RECORD_STACKS)
		add_stacks(inserter, model);
	if (!inserter->code && (sink.op || sink.packet || sink.message || sink.region ||
				sink.transfer || sink.wait || sink.mpi_call))
		run_model(model, &(struct sink_list){ &sink, .parts = &state });
	for_each(process, model->mpi.processes, model->mpi.processes ? job->process_count + 1 : 0)
		add_mpi_process(&state, process);
	return record_inserter_close(inserter);
}
