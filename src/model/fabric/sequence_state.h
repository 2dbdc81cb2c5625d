/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The part of the replay's state that belongs to sequence.c. */

#ifndef FABRIC_SEQUENCE_STATE_H
#define FABRIC_SEQUENCE_STATE_H

#include "model/fabric/types.h"

struct seq_series {
	/* The highest `seq` so far. */
	uint32_t last;
	/* `last` is from before a size limit, and the counter may have wrapped around since. */
	bool is_stale;
};

struct ep_sequence {
	/* Operations and waits are numbered in one series, and packets in another. */
	struct seq_series ops, packets;
	/* The time of the latest event of the first series, or NO_TIME. */
	int64_t last_op_time;
	/* The time of the latest event of the second series, or 0. */
	int64_t last_packet_time;
	/* The thread of the latest event, or 0. */
	int32_t tid;
	/* The latest event of the first series was about calls that used up operation numbers. */
	bool may_skip_op_numbers;
};

static inline void ep_sequence_init(struct ep_sequence *sequence)
{
	sequence->last_op_time = NO_TIME;
}

#endif /* FABRIC_SEQUENCE_STATE_H */
