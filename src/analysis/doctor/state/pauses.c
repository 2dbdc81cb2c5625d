/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes the medians over the ranks that do comparable work. */

#include "config.h"

#include "analysis/doctor/state/pauses.h"

#include "analysis/doctor/state/median.h"

void pause_norm_derive(struct job_state *state)
{
	int64_t *calls = memory_zalloc(3 * state->rank_count + 1, sizeof(*calls));
	int64_t *paused = calls + state->rank_count, *waited = paused + state->rank_count;
	struct pause_norm *norm = &state->pause_norm;
	size_t count = 0;

	for_each(rank, state->ranks, state->rank_count)
		if (rank->activity->calls >= REPEATS)
			calls[count++] = rank->activity->calls;
	norm->calls = low_median(calls, count);
	for_each(rank, state->ranks, state->rank_count) {
		if (!is_within_norm(rank, norm))
			continue;
		paused[norm->rank_count] = rank->activity->paused_ns;
		waited[norm->rank_count++] = rank->activity->waited_ns;
	}
	norm->paused_ns = low_median(paused, norm->rank_count);
	norm->waited_ns = high_median(waited, norm->rank_count);
	free(calls);
}
