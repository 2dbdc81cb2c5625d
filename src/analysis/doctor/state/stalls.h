/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Operations that make no progress, although nothing has failed: the call keeps returning
 * -FI_EAGAIN, the packets keep getting RNR, or no operation follows one that has FI_MORE.
 */

#ifndef DOCTOR_STATE_STALLS_H
#define DOCTOR_STATE_STALLS_H

#include "analysis/doctor/state/rank_state.h"

/* An operation with FI_MORE that no other has followed, while its rank or its peer is idle. */
struct open_batch {
	const struct op *op;
	/* From the call to the `end_time` of its rank or of its peer, whichever is later. */
	int64_t age;
	/* The trace shows that none of its packets went to the NIC. */
	bool is_known_unsent;
};

/* Lists each rank's open batches, and sets its `stop_cause`. */
void stalls_derive(struct job_state *state);

/* Whether the worst of `bursts`, of the kind PAIR_RNR, still blocked `sender` at its end_time. */
bool is_stuck_on_rnr(const struct job_state *state, const struct rank_state *sender,
		     const struct pair_stats *bursts);

#endif /* DOCTOR_STATE_STALLS_H */
