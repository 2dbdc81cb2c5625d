/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps an endpoint's latest counters, to work out what each reading adds to them. */

#ifndef COUNTERS_DELTA_H
#define COUNTERS_DELTA_H

#include "model/counters/samples.h"

/* The `detail` of the rules for efa:count_*. */
enum {
	COUNT_SIZE,
	COUNT_PEER,
	COUNT_ERROR,
	COUNT_BUSY,
	COUNT_PENDING,
	COUNT_ENDPOINT,
};

/* Reads one host's readings. */
struct counter_reader {
	const struct job *job;
	const struct host *host;
	const struct host_clock *clock;
	struct span range;
	const struct counter_sink *sink;
	void *part;
	/* Of the event in hand: its reading's time, and whether that is within the range. */
	int64_t sample_time;
	bool is_in_range;
};

struct counter_delta {
	const struct counter_reader *reader;
	struct final_sample final;
	/* By kind and size; by kind and peer. */
	struct hash_table sizes, peers;
	struct error_row *errors;
	size_t error_count;
	struct eagain_delta spins[OP_KINDS];
	/* As indexes into the address vector. */
	uint32_t spin_peers[OP_KINDS], pending_peers[OP_KINDS];
	/* Of the reading at `pending_time`, which may not have ended. */
	struct pending_summary pending[OP_KINDS];
	int64_t pending_time;
	/* The events so far of the reading at `events_time`, with any copies. */
	uint64_t events;
	int64_t events_time;
	/* Receives up to the latest reading that has ended, and other operations since then. */
	uint64_t posted, newly_begun;
	/* Rows by peer were waiting: at that reading; at the latest one in the range. */
	bool was_stale, ends_stale;
	/* For each kind, whether some of its transfers had no length. */
	bool lacks_lengths[COUNTED_KINDS];
};

struct counter_delta *counter_delta_open(const struct counter_reader *reader,
					 const struct endpoint *endpoint);

/* `buckets` is the field of that name, or NULL. */
void counter_delta_handle(struct counter_delta *delta, const struct event *event,
			  const struct ctf_field *buckets);

/* Tells the sink of its failures and its outcome, and frees it. */
void counter_delta_close(struct counter_delta *delta);

#endif /* COUNTERS_DELTA_H */
