/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A process that computes cannot be told from one that hangs outside libfabric and MPI. So every
 * stall gets stacks, and the delays double: within a stall, and after each stall that has ended.
 * The number of stacks then grows with the logarithm of the time.
 */

#include "config.h"

#include "record/daemon/stacks/watch.h"

#include <sys/param.h>

#include "base/map.h"
#include "record/daemon/stacks/thread_status.h"

#define CHECK_INTERVAL (250 * MILLISECOND)

#define FIRST_DELAY (2 * SECOND)
/* So many stalls may end before the delay grows, since a job's start has some. */
#define FREE_STALLS 2
/* The delay before a stall's first stacks doubles at most so often, to 17 minutes. */
#define DOUBLINGS_MAX 9

/* A main thread that has moved, and has stayed there for so many checks, gets new stacks. */
#define SETTLED_CHECKS 4
#define MOVES_MAX 4

#define SNAPSHOT_TIMEOUT (4 * SECOND)
#define SNAPSHOT_POLL_INTERVAL (2 * MILLISECOND)

static bool is_watched(const struct stack_watch *watch, const struct job_process *process)
{
	return process->is_tracked && process->has_domain && process->state != PROCESS_RELEASED &&
	       !watch->processes->recording->config.settings.no_stacks;
}

static void note_progress(const struct stack_watch *watch, struct job_process *process,
			  uint64_t now)
{
	const struct recorder_emitter *emitter = watch->processes->recording->emitter;
	struct stall_state *state = &process->watch;
	struct process_code *code = process->code;
	uint64_t progress = process_progress(process);

	if (!state->delay || progress != state->progress) {
		unsigned int stalls = state->ended_stalls + state->has_stalled;

		*state = (struct stall_state){
			.progress = progress,
			.progress_time = emitter->trace_clock(),
			.ended_stalls = stalls,
			.delay = FIRST_DELAY
				 << MIN(MAX(stalls, FREE_STALLS) - FREE_STALLS, DOUBLINGS_MAX),
			.delay_start = now,
			.is_wanted = state->is_wanted,
		};
	}
	if (code->stacks.thread_count && !code->has_resumed &&
	    code->stacks.since != state->progress_time) {
		code->has_resumed = true;
		emitter->record_resumed(process->pid, code->stacks.time);
	}
}

void stack_watch_note_progress(struct stack_watch *watch)
{
	uint64_t now = clock_now();

	for (struct job_process *process = watch->processes->first; process;
	     process = process->next)
		if (is_watched(watch, process))
			note_progress(watch, process, now);
}

/* Returns a hash of where the main thread is blocked, or 0 if it runs or cannot be read. */
static uint64_t position_of(const struct job_process *process)
{
	struct blocked_call call;

	return thread_blocked_call((struct thread_id){ process->outer_pid, process->outer_pid },
				   &call) ?
		       0 :
		       hash_mix(call.sp, call.pc);
}

/* A rank that computes for long and then blocks must not wait for the doubled delay. */
static bool has_moved(struct job_process *process)
{
	struct stall_state *state = &process->watch;
	uint64_t position;

	if (!state->has_stalled || state->moves == MOVES_MAX)
		return false;
	position = position_of(process);
	state->settled_checks = position == state->position ? state->settled_checks + 1 : 0;
	state->position = position;
	return position != state->taken_position && state->settled_checks >= SETTLED_CHECKS;
}

/* Returns NULL if every helper is busy, or if one is already taking this process's stacks. */
static struct stack_capture *free_capture(struct stack_watch *watch,
					  const struct job_process *process)
{
	struct stack_capture *found = NULL;

	for_each(capture, watch->captures, CAPTURES_MAX) {
		if (!capture->helper)
			found = capture;
		else if (capture->target == process->outer_pid)
			return NULL;
	}
	return found;
}

static void check_for_stall(struct stack_watch *watch, struct job_process *process, uint64_t now)
{
	struct stall_state *state = &process->watch;
	bool is_due = now >= state->delay_start + state->delay;
	struct stack_capture *capture =
		is_due || has_moved(process) ? free_capture(watch, process) : NULL;

	if (!capture)
		return;
	if (is_due) {
		state->delay *= 2;
		state->delay_start = now;
	} else {
		state->moves++;
	}
	state->has_stalled = true;
	state->taken_position = position_of(process);
	mpi_sampler_write(watch->mpi_sampler, process);
	capture_start(capture, process, "stall");
}

/* Returns how many helpers have yet to deliver. */
static unsigned int poll_captures(struct stack_watch *watch)
{
	unsigned int running = 0;

	for_each(capture, watch->captures, CAPTURES_MAX)
		running += capture_poll(capture, watch->processes);
	return running;
}

void stack_watch_tick(struct stack_watch *watch, uint64_t now)
{
	const struct recording *recording = watch->processes->recording;

	poll_captures(watch);
	if (now < watch->next_check)
		return;
	watch->next_check = now + CHECK_INTERVAL;
	stack_watch_note_progress(watch);
	if (recording->is_paused || recording->past_limit.omitted_setup == OMIT_ALL)
		return;
	for (struct job_process *process = watch->processes->first; process;
	     process = process->next)
		if (is_watched(watch, process) && process->state == PROCESS_ALIVE)
			check_for_stall(watch, process, now);
}

/* Returns whether any process is left without a helper. */
static bool start_wanted(struct stack_watch *watch)
{
	bool is_any_left = false;

	for (struct job_process *process = watch->processes->first; process;
	     process = process->next) {
		struct stack_capture *capture =
			process->watch.is_wanted ? free_capture(watch, process) : NULL;

		if (capture) {
			process->watch.is_wanted = false;
			capture_start(capture, process, "snapshot");
		}
		is_any_left |= process->watch.is_wanted;
	}
	return is_any_left;
}

void stack_watch_take_all(struct stack_watch *watch, bool is_ending)
{
	uint64_t deadline = clock_now() + SNAPSHOT_TIMEOUT;

	stack_watch_note_progress(watch);
	for (struct job_process *process = watch->processes->first; process;
	     process = process->next)
		process->watch.is_wanted = is_watched(watch, process) &&
					   process->state == PROCESS_ALIVE &&
					   !(is_ending && process->watch.has_stalled);
	for (; clock_now() < deadline; clock_sleep(SNAPSHOT_POLL_INTERVAL)) {
		bool is_any_left = start_wanted(watch);

		if (!poll_captures(watch) && !is_any_left)
			break;
	}
	stack_watch_note_progress(watch);
}

void stack_watch_stop(struct stack_watch *watch)
{
	for_each(capture, watch->captures, CAPTURES_MAX)
		capture->deadline = 0;
	poll_captures(watch);
	stack_watch_note_progress(watch);
}
