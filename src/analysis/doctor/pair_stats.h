/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums of the delays and failures between two processes, which merge in any order. */

#ifndef DOCTOR_PAIR_STATS_H
#define DOCTOR_PAIR_STATS_H

#include "model/pipeline/model.h"

/* Each says what `process` did, and `other` is its peer. */
enum pair_kind {
	/* It paused before a send, while the other waited. */
	PAIR_LATE_SEND,
	/* It paused while the other's message waited: before it posted the receive, or after. */
	PAIR_LATE_RECEIVE,
	PAIR_UNPOLLED,
	/* The other waited for the rest of its long message. It paused with such a send pending. */
	PAIR_TRANSFER,
	PAIR_SEND_UNPOLLED,
	/* Its messages waited for a receive, among a flood of others. */
	PAIR_FLOOD,
	/* The code is 1 before the peer's handshake. */
	PAIR_SPIN,
	PAIR_NOT_READY,
	/* The code is the vendor's; of a refusal, the status. */
	PAIR_OP_FAILED,
	PAIR_PACKET_FAILED,
	PAIR_REFUSED,
	/* A message never went to the NIC. The mark is its operation. */
	PAIR_HELD,
	/* It registered memory again. The code is 1 where the provider did, with the NIC. */
	PAIR_REGISTERED,
	/* Of counters: an endpoint often received from it. The code is 1 where that took longer
	 * than from others. */
	PAIR_AWAITED,
	PAIR_KINDS,
};

/* One occasion. What does not apply is 0. */
struct pair_event {
	int64_t time, duration;
	uint64_t count, bytes;
	/* A message's ID; a backlog; an address; the number of spins that were counted. */
	uint64_t mark;
	int32_t status;
	uint8_t op_kind, type;
	/* It never ended well; it went on when last heard of; it was of the application's work. */
	bool is_unresolved, is_ongoing, is_work;
	/* Of a failure or a delay: the process's NIC and the other's, or NULL. */
	const char *nics[2];
};

struct pair_stats {
	enum pair_kind kind;
	int32_t code;
	/* `other` may be NULL. */
	const struct process *process, *other;
	uint64_t entries, count, highest_mark;
	/* `absent` is the part in entries of LONG_PAUSE_NS or more. */
	int64_t total, absent;
	/* The longest, or else the earliest. One that is unresolved comes before any other. */
	struct pair_event worst;
	bool has_work;
	int64_t latest;
};

static inline int64_t time_sum(int64_t a, int64_t b)
{
	return a > TIME_MAX - b ? TIME_MAX : a + b;
}

void pair_stats_enter(struct hash_table *accounts, enum pair_kind kind, int32_t code,
		      const struct process *process, const struct process *other,
		      const struct pair_event *entry);

void pair_stats_add(struct hash_table *accounts, const struct pair_stats *part);

/* Frees `part`. */
void pair_stats_merge(struct hash_table *accounts, struct hash_table *part);

/* Merges those that are read. */
void pair_stats_pack(struct packer *packer, const struct job *job, struct hash_table *accounts);

/* By process, kind, other and code, for the caller to free. */
const struct pair_stats **pair_stats_in_order(const struct hash_table *accounts);

#endif /* DOCTOR_PAIR_STATS_H */
