/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the analyses of calls and of the kernel, and inserts a row for each record. */

#include "config.h"

#include "sql/system_tables.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sql/record_inserter.h"

/* The caller frees the result. The times of a single host stay as they were recorded. */
static struct trace_clock *find_clocks(const struct model *model)
{
	return model && model->job.host_count > 1 ? trace_clocks_find(&model->clocks) : NULL;
}

static void on_call(void *arg, const struct call *call)
{
	struct record_inserter *inserter = arg;

	record_inserter_add(inserter, RECORD_CALLS, call);
}

int sql_add_calls(sqlite3 *db, struct ctf_reading *reading, const struct model *model)
{
	struct trace_clock *clocks = find_clocks(model);
	struct calls calls = { 0 };
	struct record_inserter inserter;

	record_inserter_open(&inserter, db, CALL_RECORDS);
	if (!inserter.code)
		calls_run(&calls, reading, clocks, on_call, &inserter);
	if (calls.too_deep) {
		char *text =
			text_format("calls more than %d deep have no rows: %" PRIu64 " of them",
				    CALLS_DEPTH_MAX, calls.too_deep);

		reading->trace->warn("", text);
		free(text);
	}
	calls_free(&calls);
	free(clocks);
	return record_inserter_close(&inserter);
}

/*
 * A thread's pid and a disk's name may come late in the trace. So the analysis runs twice. The
 * first run inserts nothing. The second has the same numbers, and takes its threads and disks from
 * the first.
 */
struct kernel_inserter {
	struct record_inserter inserter;
	/* The results of the first run, or NULL during that run. */
	const struct kernel *first;
};

static const struct thread *final_thread(const struct kernel *first, const struct thread *thread)
{
	return thread && thread->number < first->thread_count ? first->threads[thread->number] :
								thread;
}

static void on_thread_state(void *arg, const struct thread_state *thread_state)
{
	struct kernel_inserter *state = arg;
	struct thread_state row = *thread_state;

	if (!state->first)
		return;
	row.thread = final_thread(state->first, row.thread);
	record_inserter_add(&state->inserter, RECORD_THREAD_STATES, &row);
}

static void on_interrupt(void *arg, const struct interrupt *interrupt)
{
	struct kernel_inserter *state = arg;

	if (!state->first)
		return;
	record_inserter_add(&state->inserter, RECORD_INTERRUPTS, interrupt);
}

static void on_memory_change(void *arg, const struct memory_change *change)
{
	struct kernel_inserter *state = arg;
	struct memory_change row = *change;

	if (!state->first)
		return;
	row.thread = final_thread(state->first, row.thread);
	record_inserter_add(&state->inserter, RECORD_KERNEL_MEMORY, &row);
}

static void on_disk_request(void *arg, const struct disk_request *request)
{
	struct kernel_inserter *state = arg;
	struct disk_request row = *request;

	if (!state->first)
		return;
	row.thread = final_thread(state->first, row.thread);
	if (row.disk->number < state->first->disk_count)
		row.disk = state->first->disks[row.disk->number];
	record_inserter_add(&state->inserter, RECORD_DISK_IO, &row);
}

int sql_add_kernel(sqlite3 *db, struct ctf_reading *reading, const struct model *model,
		   unsigned int kinds)
{
	struct kernel_sink sink = {
		.state = kinds & 1U << RECORD_THREAD_STATES ? on_thread_state : NULL,
		.interrupt = kinds & 1U << RECORD_INTERRUPTS ? on_interrupt : NULL,
		.memory = kinds & 1U << RECORD_KERNEL_MEMORY ? on_memory_change : NULL,
		.disk = kinds & 1U << RECORD_DISK_IO ? on_disk_request : NULL,
	};
	struct trace_clock *clocks = find_clocks(model);
	struct kernel first = { 0 }, second = { 0 };
	struct kernel_inserter state = { 0 };

	record_inserter_open(&state.inserter, db, kinds & KERNEL_RECORDS);
	if (!state.inserter.code) {
		kernel_run(&first, reading, clocks, &sink, &state);
		state.first = &first;
		kernel_run(&second, reading, clocks, &sink, &state);
	}
	kernel_free(&first);
	kernel_free(&second);
	free(clocks);
	return record_inserter_close(&state.inserter);
}
