/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/mpi/read.h"

#include <stdlib.h>

#include "model/mpi/fields.h"
#include "model/mpi/reduce.h"

/* The most values in the field `runs` that are read. The plug-in writes no more. */
#define RUN_VALUES_MAX (3 * 128)

/* The events of one process with the same `time`, until the one that ends them. */
struct partial_reading {
	uint64_t time;
	/* An array of struct mpi_call. */
	struct buffer calls;
};

struct state_pass {
	struct mpi_state *mpi;
	const struct host *host;
	/* Of struct partial_reading, by process.number. */
	struct hash_table readings;
};

static struct mpi_site *get_site(struct state_pass *pass, const struct event *event)
{
	const struct process *process = mpi_event_process(pass->host, event);
	char name[CALL_NAME_SIZE];
	struct mpi_site site;

	if (!process)
		return NULL;
	site = mpi_event_site(process, event, name);
	return mpi_site_get(pass->mpi, &site);
}

static void on_site(void *state, const struct event *event)
{
	get_site(state, event);
}

static void on_totals(void *state, const struct event *event)
{
	struct state_pass *pass = state;
	struct mpi_site *site = get_site(pass, event);

	if (!site || field(event, M_count) < site->count)
		return;
	site->has_totals = true;
	site->count = MIN(field(event, M_count), TIME_MAX);
	site->bytes = field(event, M_bytes);
	site->sum_ns = MIN(field(event, M_sum), TIME_MAX);
	site->latest = mpi_event_args(event);
	mpi_process_get(pass->mpi, site->process)->has_final_totals |= field(event, M_last);
}

static bool is_valid_run(const struct rank_run *run, const struct mpi_comm *comm)
{
	int64_t last = run->first + (int64_t)run->stride * ((int64_t)run->count - 1);

	return run->first >= 0 && run->count > 0 && (run->stride || run->count == 1) && last >= 0 &&
	       last <= INT32_MAX && (uint32_t)run->count <= comm->size - comm->listed;
}

/* All members list the same runs, so any of them can supply the next ones. */
static void add_runs(struct mpi_state *mpi, struct mpi_comm *comm, const struct event *event)
{
	uint64_t values[RUN_VALUES_MAX];
	size_t count = field_array(event, M_runs, values, COUNT_OF(values));

	for (size_t i = 0; i + 3 <= count; i += 3) {
		struct rank_run run = { (int32_t)values[i], (int32_t)values[i + 1],
					(int32_t)values[i + 2] };

		if (!is_valid_run(&run, comm))
			return;
		*arena_push(&mpi->arena, comm->runs, comm->run_count) = run;
		comm->listed += run.count;
	}
}

static void on_comm(void *state, const struct event *event)
{
	struct state_pass *pass = state;
	const struct process *process = mpi_event_process(pass->host, event);
	struct mpi_comm *comm;

	if (!process || field(event, M_comm) == EFA_TP_MPI_NO_COMM)
		return;
	comm = mpi_comm_get(pass->mpi, field(event, M_comm));
	if (!comm->creator) {
		comm->parent = field(event, M_parent);
		comm->size = field(event, M_size);
		comm->is_window = field(event, M_window);
	}
	mpi_comm_set_creator(comm, process, field(event, M_site));
	if (comm->listed < comm->size && field(event, M_offset) == comm->listed)
		add_runs(pass->mpi, comm, event);
}

static void end_reading(struct mpi_process *process, struct partial_reading *reading,
			const struct event *event)
{
	int64_t time = MIN(cycles_to_time(event, reading->time), event->time);

	/* Several sessions may have the same reading, and then their events interleave. */
	if (time > process->read_at) {
		free(process->calls);
		process->calls = reading->calls.len ?
					 memory_copy(reading->calls.data, reading->calls.len) :
					 NULL;
		process->call_count = reading->calls.len / sizeof(struct mpi_call);
		process->read_at = time;
		process->has_ended = field(event, M_last);
	}
	reading->calls.len = 0;
}

static bool repeats_last(const struct partial_reading *reading, const struct mpi_call *call)
{
	const struct mpi_call *last;

	if (!reading->calls.len)
		return false;
	last = (const struct mpi_call *)(void *)(reading->calls.data + reading->calls.len) - 1;
	return last->site == call->site && last->role == call->role && last->tid == call->tid &&
	       !memcmp(&last->args, &call->args, sizeof(call->args));
}

static void on_reading(void *state, const struct event *event)
{
	struct state_pass *pass = state;
	const struct process *process = mpi_event_process(pass->host, event);
	struct partial_reading *reading;
	struct mpi_call call;

	if (!process)
		return;
	reading = hash_table_get(&pass->readings, process->number, 0);
	if (!reading) {
		reading = memory_zalloc(1, sizeof(*reading));
		hash_table_put(&pass->readings, process->number, 0, reading);
	}
	if (reading->time != field(event, M_time))
		reading->calls.len = 0;
	reading->time = field(event, M_time);
	if (field(event, M_role) == EFA_TP_MPI_ROLE_END)
		return end_reading(mpi_process_get(pass->mpi, process), reading, event);
	call = mpi_event_call(get_site(pass, event), event);
	if (!repeats_last(reading, &call))
		buffer_add(&reading->calls, &call, sizeof(call));
}

static void free_reading(void *reading)
{
	buffer_free(&((struct partial_reading *)reading)->calls);
	free(reading);
}

static const struct event_rule rules[] = {
	{ "efa:setup_site", .handle = on_site },
	{ "efa:setup_comm", .handle = on_comm },
	{ "efa:count_site", .handle = on_totals },
	{ "efa:record_call", .handle = on_reading },
	{ 0 },
};

static const struct event_source source = { rules, FIELD_LIST(mpi_field_specs) };

void mpi_state_read(struct mpi_state *mpi, const struct clocks *clocks)
{
	const struct job *job = mpi->job;
	struct binder binder;

	if (!source_is_in_trace(&source, job->trace))
		return;
	for_each(class, job->trace->event_classes, job->trace->event_class_count)
		mpi->has_call_events |= !strcmp((*class)->name, "efa:mpi_call");
	binder_open(&binder, job->trace);
	binder_add(&binder, &source);
	for_each(host, job->hosts, job->host_count) {
		struct state_pass pass = { mpi, .host = host };

		if (job_reads_host(job, host))
			binder_read(&binder, host_streams(host, &clocks->each[host->number]), 1,
				    &pass);
		hash_table_free(&pass.readings, free_reading);
	}
	binder_close(&binder);
	mpi_state_reduce(mpi);
}
