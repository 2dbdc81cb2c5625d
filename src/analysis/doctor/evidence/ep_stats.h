/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the doctor keeps of one endpoint: what was unfinished at the end, and totals of the rest. */

#ifndef DOCTOR_EVIDENCE_EP_STATS_H
#define DOCTOR_EVIDENCE_EP_STATS_H

#include "analysis/doctor/evidence/thresholds.h"
#include "model/sink/records.h"

/* As in efa:wait_peek, the last of this many patterns stands for all further ones. */
#define PEEK_PATTERNS_MAX 17

/* The latest operation that an endpoint posted in one direction. */
struct last_post {
	uint64_t number;
	/* The operation had FI_MORE, and has not completed. Only then is `op` set. */
	bool leaves_batch_open;
	struct op op;
};

/*
 * A round begins with the completion of a receive that was posted during the previous round. So
 * a batch of receives that were posted together is one round.
 */
struct recv_rounds {
	/* A ring with the start times of the latest rounds. */
	int64_t starts[REPEATS];
	uint64_t count;
};

/* Whether at least `count` rounds have begun after `time`. `count` is at most REPEATS. */
static inline bool has_rounds_since(const struct recv_rounds *rounds, uint64_t count, int64_t time)
{
	return rounds->count >= count && rounds->starts[(rounds->count - count) % REPEATS] > time;
}

/* EVIDENCE_SAMPLES: the endpoint's last sample. A time that is not known is 0. */
struct ep_samples {
	int64_t sample_time;
	int64_t first_completion;
	/* The latest call or completion. */
	int64_t last_op;
	int64_t last_poll;
	uint64_t calls;
	/* All pending receives, including those that ep_stats.pending does not list. */
	uint64_t pending_recvs;
	/* The number of the oldest pending send, if that send fits into one packet. */
	uint64_t short_send;
	/* An earlier operation for the peer of `short_send` has completed. */
	bool peer_has_answered;
	/* The trace lacks the samples that came after this one. */
	bool is_cut_short;
};

/* EVIDENCE_RECV_TIMES: how long receives took, from the call to the completion. */
struct recv_times {
	uint64_t count;
	/* Leaves out the longest tenth of each sender's. */
	int64_t total_ns;
	/* Receives from some sender took much longer than those from another. */
	bool has_slow_sender;
};

struct ep_stats {
	/* The operations that had not completed at the end. Samples list only some of them. */
	struct op *pending;
	size_t pending_count;
	/* For each pattern of tag and source, the span of the peeks that have found nothing. */
	struct op *peeks;
	size_t peek_count;
	/* The trace has those peeks as efa:wait_peek, and not as single operations. */
	bool has_peek_summaries;
	/* The messages to this endpoint that no receive took. The matcher's thread writes these. */
	struct unreceived_msg *unreceived;
	size_t unreceived_count;
	/* Index 1 is for receives, and index 0 for all other operations. */
	struct last_post last_posts[2];
	struct recv_rounds rounds;
	/* When the latest successful receive was posted. Samples give the latest completion. */
	int64_t last_progress;
	uint64_t completed_ops;
	/* The bytes of those operations, unless they may have gone through shared memory. */
	uint64_t nic_bytes;
	/*
	 * latency_events.c: the end of the latest operation that counts in a `busy_ns`, and of the
	 * latest such message and write to this endpoint. The matchers' threads write the last two.
	 */
	int64_t tx_busy_until, rx_busy_until[2];
	struct ep_samples samples;
	struct recv_times recv_times;
};

#endif /* DOCTOR_EVIDENCE_EP_STATS_H */
