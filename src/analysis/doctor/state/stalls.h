/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Work that a rank cannot get out, although nothing has failed: libfabric keeps refusing it, the
 * receiver keeps having no buffer for it, or FI_MORE holds it back.
 */

#ifndef DOCTOR_STATE_STALLS_H
#define DOCTOR_STATE_STALLS_H

#include "analysis/doctor/state/rank_state.h"

/* An operation with FI_MORE that no other has followed, and that somebody waits for. */
struct open_batch {
	const struct op *op;
	/* From its post to the end of its rank or its peer, whichever is later. */
	int64_t age;
	/* The trace shows that none of its packets went to the NIC. */
	bool is_seen_unsent;
};

/* Lists each rank's open batches, and sets its `stop_cause`. */
void stalls_derive(struct job_state *state);

/* Whether the rank's PAIR_RNR has a burst that was still blocking the rank at its end. */
bool is_stuck_on_rnr(const struct job_state *state, const struct rank_state *sender,
		     const struct pair_stats *bursts);

#endif /* DOCTOR_STATE_STALLS_H */
