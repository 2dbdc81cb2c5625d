/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums of the delays and failures between two processes. They can be merged in any order. */

#ifndef DOCTOR_EVIDENCE_PAIR_STATS_H
#define DOCTOR_EVIDENCE_PAIR_STATS_H

#include "base/pack.h"
#include "model/sink/records.h"

/* What `process` did, with `peer` as the other side. `code` and `detail` are 0 unless stated. */
enum pair_kind {
	/*
	 * The process paused before a send, while the peer waited. In this and the next two kinds,
	 * `detail` is the message's ID or NO_MESSAGE, and `code` may be CODE_STARTUP.
	 */
	PAIR_LATE_SEND,
	/* The process paused before it posted the receive for the peer's message. */
	PAIR_LATE_RECV,
	/* The process paused after it had posted that receive. */
	PAIR_UNPOLLED_RECV,
	/* Like the first two, but the peer may have computed instead of waiting. */
	PAIR_MAYBE_LATE_SEND,
	PAIR_MAYBE_LATE_RECV,
	/* The peer waited for the rest of the process's long message. `detail` is its ID. */
	PAIR_LONG_TRANSFER,
	/* The process paused while it had a long send pending. There is no peer. */
	PAIR_UNPOLLED_SEND,
	/* The peer's message waited for a receive, among `detail` unmatched ones. */
	PAIR_FLOOD,
	/*
	 * The process spun on -FI_EAGAIN. `code` may be CODE_BEFORE_HANDSHAKE. Where one event sums
	 * up several spins, `detail` is their number.
	 */
	PAIR_EAGAIN,
	/* The process's packets failed with RNR. `code` may be CODE_BEFORE_HANDSHAKE. */
	PAIR_RNR,
	/* The application read an error completion. `code` is its `prov_errno`. */
	PAIR_OP_FAILED,
	/* A packet failed. `code` is the vendor code. */
	PAIR_PACKET_FAILED,
	/* A call returned an error other than -FI_EAGAIN. `code` is that error. */
	PAIR_REFUSED,
	/* The provider posted no packet for a send. `detail` is the time at which the send began.
	 */
	PAIR_NOT_POSTED,
	/*
	 * The process registered a buffer again. `detail` identifies the buffer, and `code` may be
	 * CODE_BY_PROVIDER. There is no peer.
	 */
	PAIR_REREGISTERED,
	/* Some endpoint often received from the process. `code` may be CODE_SLOW_SENDER. */
	PAIR_FREQUENT_SENDER,
	PAIR_KINDS,
};

enum {
	/* The pause was the time before the process's first call. */
	CODE_STARTUP = 1,
	/* The peer's handshake had not arrived yet. */
	CODE_BEFORE_HANDSHAKE = 1,
	/* The provider registered the buffer with the NIC, and not the application. */
	CODE_BY_PROVIDER = 1,
	/* Receives from the process took much longer than those from other senders. */
	CODE_SLOW_SENDER = 1,
};

/* One delay or failure. What does not apply is 0. */
struct pair_event {
	int64_t time, duration;
	/* The part of `duration` that may be only the error between two hosts' clocks. */
	int64_t uncertain_ns;
	/* The number of calls, packets or operations that it covers. 0 counts as 1. */
	uint64_t count;
	uint64_t bytes;
	/* See enum pair_kind. */
	uint64_t detail;
	/* The error number. */
	int32_t status;
	/* An enum op_kind. */
	uint8_t op_kind;
	/* As endpoint.runtime. Only delays have it. */
	uint8_t runtime;
	/* It never ended in success. */
	bool is_unresolved;
	/* It was still going on when it was last reported. */
	bool is_ongoing;
	/* It hit the application's traffic, and not just one of the provider's control packets. */
	bool is_app_traffic;
	/* The true `duration` may be longer. */
	bool is_lower_bound;
	/* The trace does not show `code`, which is therefore a guess. */
	bool is_code_inferred;
	/* Each may be NULL. */
	const char *nic, *peer_nic;
};

/* The sum of all events with the same kind, code, process and peer. */
struct pair_stats {
	enum pair_kind kind;
	int32_t code;
	/* `peer` is NULL if there is none, or if it is not in the trace. */
	const struct process *process, *peer;
	uint64_t events;
	/* The sum of the events' `count`. */
	uint64_t count;
	uint64_t max_detail;
	int64_t total_ns;
	/* The part of `total_ns` that lies in events of LONG_PAUSE_NS or more. */
	int64_t long_ns;
	/* The sum of the events' `uncertain_ns`. */
	int64_t uncertain_ns;
	int64_t latest_time;
	bool has_app_traffic;
	/* An unresolved event if there is one; of those the longest; and of those the earliest. */
	struct pair_event worst;
};

/* Saturates at TIME_MAX. */
static inline int64_t time_sum(int64_t a, int64_t b)
{
	return a > TIME_MAX - b ? TIME_MAX : a + b;
}

/* Here and below, `table` holds struct pair_stats, and owns them. */
void pair_stats_record(struct hash_table *table, enum pair_kind kind, int32_t code,
		       const struct process *process, const struct process *peer,
		       const struct pair_event *event);

void pair_stats_add(struct hash_table *table, const struct pair_stats *part);

/* Adds all of `part` to `table`, and frees `part`. */
void pair_stats_merge(struct hash_table *table, struct hash_table *part);

/* Unpacking adds to `table`. */
void pair_stats_pack(struct packer *packer, const struct job *job, struct hash_table *table);

/* Returns an array in the order of process, kind, peer and code, for the caller to free. */
const struct pair_stats **pair_stats_sorted(const struct hash_table *table);

#endif /* DOCTOR_EVIDENCE_PAIR_STATS_H */
