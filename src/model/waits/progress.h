/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How far a process has got in its step, going by the transfers that it has sent and was sent. */

#ifndef WAITS_PROGRESS_H
#define WAITS_PROGRESS_H

#include "model/sink/waits.h"

/* In an allreduce, a rank ends each step having sent as many transfers as it was sent. */
struct balance {
	/* The transfers sent, less those received. */
	int64_t lead;
	/* All transfers, and those up to the latest time at which `lead` was 0. */
	uint64_t transfers, balanced_transfers;
	bool was_behind;
};

void balance_add(struct balance *balance, bool is_sent);

/* Whether it has sent more than it was sent, and that is not its habit. */
bool balance_is_ahead(const struct balance *balance);

/* Whether it has always sent first, and has been answered in full. */
bool balance_is_due(const struct balance *balance);

struct progress {
	/* Its latest transfer in either direction, and the latest after STEP_GAP_NS without one. */
	int64_t last_transfer, resumed_at;
	struct balance balance;
	/* The most frequent lead between steps, by Boyer and Moore's majority vote. */
	int64_t usual_lead;
	uint64_t votes, gaps;
	/* The only process that it receives from, and the only one that it sends to, or NULL. */
	const struct process *only_peers[2];
	bool has_other_peers;
};

/* The process has sent a transfer to `peer`, or was sent one. `peer` may be NULL. */
void progress_add(struct progress *progress, const struct process *peer, bool is_sent,
		  int64_t time);

/* Whether a process of a ring has sent more than it usually has when it computes. */
bool progress_is_ahead(const struct progress *progress);

#endif /* WAITS_PROGRESS_H */
