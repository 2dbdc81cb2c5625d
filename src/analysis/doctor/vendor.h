/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What EFA's vendor codes mean: the NIC's, and from 4096 on libfabric's own. */

#ifndef DOCTOR_VENDOR_H
#define DOCTOR_VENDOR_H

#include "analysis/doctor/rank_state.h"

#define VENDOR_FLUSHED 1
#define VENDOR_TOO_SHORT 11
#define VENDOR_LOST 13
#define VENDOR_UNREACHABLE 15

struct vendor_error {
	int32_t code;
	/* NULL for a code that is not known. */
	const char *words;
	enum finding_kind kind;
	enum finding_cause blame;
	const char *advice;
	/* A peer that has left gives this. */
	bool may_be_gone;
};

const struct vendor_error *vendor_meaning(int32_t code);

/* When a hung job is ended, the first to go makes the packets of the others fail. */
static inline bool is_aftermath(const struct pair_stats *failure, const struct rank_state *peer)
{
	const struct vendor_error *meaning = vendor_meaning(failure->code);

	return meaning->may_be_gone && meaning->kind == COMPLETION_ERROR && peer &&
	       peer->has_left && peer->waits && peer->end - failure->worst.time < BRIEF_NS;
}

#endif /* DOCTOR_VENDOR_H */
