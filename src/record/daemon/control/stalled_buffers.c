/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tells a dead writer from one that merely waits for a CPU, by how long its event stays unfinished.
 */

#include "config.h"

#include "record/daemon/control/stalled_buffers.h"

#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/lttng/version.h"

/* A false alarm costs a moment's events too. After exit(), one is likelier than a stall. */
#define PATIENCE_ABRUPT (30 * MILLISECOND)
#define PATIENCE_ORDERLY (250 * MILLISECOND)
/* For LTTng's own repair. */
#define PATIENCE_WATCHDOG SECOND

void stalls_suspect(struct stalls *stalls, const struct processes *processes)
{
	for (const struct process *process = processes->first; process; process = process->next) {
		if (process->state != PROCESS_ENDING || !process->recorded)
			continue;
		stalls->is_suspect = true;
		stalls->is_abrupt |= !process->leaving;
	}
}

static bool is_any_alive(const struct processes *processes)
{
	for (const struct process *process = processes->first; process; process = process->next)
		if (process->state == PROCESS_ALIVE && process->recorded)
			return true;
	return false;
}

/* The recorder's own notes go to the other channels. */
static bool is_only_traffic_stalled(const struct shm_trace *shm)
{
	for_each(stream, shm->streams, shm->count)
		if (stream->is_stalled && !streams_is_traffic(stream->name))
			return false;
	return true;
}

static uint64_t patience_of(const struct stalls *stalls, bool is_alone)
{
	if (LTTNG_SINCE(15))
		return PATIENCE_WATCHDOG;
	return stalls->is_abrupt || is_alone ? PATIENCE_ABRUPT : PATIENCE_ORDERLY;
}

bool stalls_find(struct stalls *stalls, const struct processes *processes, struct session *session,
		 bool is_joining)
{
	bool is_alone, is_stalled;

	if (!stalls->is_suspect)
		return false;
	is_alone = !is_any_alive(processes);
	if (stalls->is_put_off && is_alone && !is_joining)
		return false;
	if (shm_trace_find_stalled(&session->shm, 0) && processes_any_stopped(processes))
		return false;
	is_stalled = shm_trace_find_stalled(&session->shm, patience_of(stalls, is_alone));
	stalls->is_put_off =
		is_stalled && is_alone && !is_joining && is_only_traffic_stalled(&session->shm);
	if (stalls->is_put_off)
		return false;
	*stalls = (struct stalls){ 0 };
	return is_stalled;
}
