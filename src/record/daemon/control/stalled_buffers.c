/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A writer counts as dead, and not just preempted, if its event stays unfinished for a timeout. */

#include "config.h"

#include "record/daemon/control/stalled_buffers.h"

#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/lttng/version.h"

/*
 * A needless replacement loses some events too. After an orderly exit(), a preempted writer is more
 * likely than a stall, so that timeout is longer.
 */
#define TIMEOUT_ABRUPT (30 * MILLISECOND)
#define TIMEOUT_ORDERLY (250 * MILLISECOND)
/* From LTTng 2.15: the time that its watchdog gets to repair the buffer. */
#define TIMEOUT_WATCHDOG SECOND

void stalled_buffers_on_termination(struct stalled_buffers *stalls,
				    const struct process_list *processes)
{
	for (const struct job_process *process = processes->first; process;
	     process = process->next) {
		if (process->state != PROCESS_TERMINATED || !process->is_tracked)
			continue;
		stalls->needs_check = true;
		stalls->had_abrupt_exit |= !process->has_called_exit;
	}
}

static bool is_any_alive(const struct process_list *processes)
{
	for (const struct job_process *process = processes->first; process; process = process->next)
		if (process->state == PROCESS_ALIVE && process->is_tracked)
			return true;
	return false;
}

/* The recorder writes its own events to the other channels, so a stall there cannot wait. */
static bool is_only_traffic_stalled(const struct shm_trace *shm)
{
	for_each(stream, shm->streams, shm->stream_count)
		if (stream->is_stalled && !stream_file_is_traffic(stream->name))
			return false;
	return true;
}

static uint64_t stall_timeout(const struct stalled_buffers *stalls, bool has_no_writers)
{
	if (LTTNG_SINCE(15))
		return TIMEOUT_WATCHDOG;
	return stalls->had_abrupt_exit || has_no_writers ? TIMEOUT_ABRUPT : TIMEOUT_ORDERLY;
}

bool stalled_buffers_check(struct stalled_buffers *stalls, const struct process_list *processes,
			   struct ust_session *session, bool is_joining)
{
	bool has_no_writers, is_stalled;

	if (!stalls->needs_check)
		return false;
	has_no_writers = !is_any_alive(processes);
	if (stalls->is_deferred && has_no_writers && !is_joining)
		return false;
	if (shm_trace_find_stalled(&session->shm, 0) && processes_any_stopped(processes))
		return false;
	is_stalled = shm_trace_find_stalled(&session->shm, stall_timeout(stalls, has_no_writers));
	stalls->is_deferred = is_stalled && has_no_writers && !is_joining &&
			      is_only_traffic_stalled(&session->shm);
	if (stalls->is_deferred)
		return false;
	*stalls = (struct stalled_buffers){ 0 };
	return is_stalled;
}
