/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which of a rank's errors matter, and whether one of them has stopped the rank. */

#ifndef DOCTOR_STATE_ERRORS_H
#define DOCTOR_STATE_ERRORS_H

#include "analysis/doctor/state/rank_state.h"
#include "analysis/doctor/state/vendor_errors.h"

/* The failures of one rank towards one peer, with one vendor code. */
struct rank_error {
	/* Of the kind PAIR_OP_FAILED or PAIR_PACKET_FAILED. */
	const struct pair_stats *stats;
	const struct vendor_error *vendor;
	/* Only if is_silence(): the side whose NIC is probably unreachable. */
	const struct rank_state *unreachable_rank;
};

void errors_derive(struct job_state *state);

/*
 * Whether these failures only follow from the end of a hung job: the first rank that is killed
 * makes the packets of the others fail. `peer` may be NULL.
 */
bool is_teardown_error(const struct job_state *state, const struct pair_stats *failures,
		       const struct rank_state *peer);

/*
 * Of a path on which the NIC gets no answer. An unreachable NIC fails with all its peers, and in
 * both directions. With few failures, the peer is suspected. `peer` may be NULL.
 */
const struct rank_state *unreachable_side(const struct rank_state *sender,
					  const struct rank_state *peer);

#endif /* DOCTOR_STATE_ERRORS_H */
