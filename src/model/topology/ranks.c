/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which of a job's ranks the trace has, and which it lacks. */

#include "config.h"

#include "model/topology/ranks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"

/* The list of missing ranks is cut short after about this many characters, to fit in a line. */
#define MISSING_RANKS_TEXT 40

/* `seen` has the ranks that are in the trace. This sorts it. */
static void list_missing_ranks(struct job *job, uint64_t *seen)
{
	struct buffer list = { 0 };
	uint64_t next = 0;

	if (job->ranks_seen)
		qsort(seen, job->ranks_seen, sizeof(*seen), by_int64);
	for (size_t i = 0; i <= job->ranks_seen && next < job->rank_count; i++) {
		uint64_t end =
			i < job->ranks_seen ? MIN(seen[i], job->rank_count) : job->rank_count;

		if (end > next && list.len > MISSING_RANKS_TEXT) {
			buffer_put(&list, " and more");
			break;
		}
		if (end > next)
			buffer_format(&list, "%s%" PRIu64, list.len ? "," : "", next);
		if (end > next + 1)
			buffer_format(&list, "-%" PRIu64, end - 1);
		next = end + 1;
	}
	buffer_text(&list);
	job->missing_ranks = arena_strndup(&job->arena, list.data, list.len);
	buffer_free(&list);
}

void ranks_count(struct job *job)
{
	struct map ranks = { 0 };

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = job->processes[i];

		if (process->rank >= 0)
			map_add(&ranks, process->rank);
		job->rank_count = MAX((int64_t)job->rank_count, process->rank_count);
	}
	job->ranks_seen = ranks.count;
	list_missing_ranks(job, ranks.keys);
	map_free(&ranks);
}
