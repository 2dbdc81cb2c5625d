/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps an endpoint's latest counters, and works out what each sample adds to them. */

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

/* What the endpoints of one host share while its samples are read. */
struct counter_reader {
	const struct job *job;
	const struct host *host;
	const struct host_clock *clock;
	/* The user's range of time. */
	struct span range;
	const struct counter_sink *sink;
	void *part;
	/* The time of the sample that the current event belongs to. */
	int64_t sample_time;
	/* That time is within `range`. */
	bool is_in_range;
};

/* The counters of one endpoint or CQ. An efa:count_endpoint makes a sample "complete". */
struct counter_delta {
	const struct counter_reader *reader;
	/* The result so far. */
	struct final_sample final;

	/* The latest totals. */

	/* Of struct traffic_row, by kind and size. */
	struct hash_table sizes;
	/* Of struct traffic_row, by kind and fi_addr_t. */
	struct hash_table peers;
	struct error_row *errors;
	size_t error_count;
	struct eagain_delta eagain[OP_KINDS];
	/* The receives that had been posted at the latest complete sample. */
	uint64_t posted;
	/* By kind: the fi_addr_t of the latest spin. */
	uint32_t spin_peers[OP_KINDS];
	/* By kind: the fi_addr_t of the oldest pending operation. */
	uint32_t pending_peers[OP_KINDS];
	/* The fi_addr_t of the oldest of `recvs.others`. */
	uint32_t other_recv_peer;
	/* By kind: some operations had no length. */
	bool lacks_lengths[COUNTED_KINDS];
	/* The recorder had put off some rows by peer at the latest complete sample. */
	bool was_stale;
	/* The same, at the latest complete sample within the range of time. */
	bool ends_stale;

	/* The sample that is being read. */

	/* What was pending at the sample of `pending_time`. */
	struct pending_summary pending[OP_KINDS];
	struct pending_recvs recvs;
	int64_t pending_time;
	/* How many events the sample of `events_time` has had, including repeated ones. */
	uint64_t events;
	int64_t events_time;
	/* The operations other than receives that began after the latest complete sample. */
	uint64_t newly_begun;
};

struct counter_delta *counter_delta_open(const struct counter_reader *reader,
					 const struct endpoint *endpoint);

/* Handles an efa:count_* event. `buckets` is its field of that name, or NULL. */
void counter_delta_handle(struct counter_delta *delta, const struct event *event,
			  const struct ctf_field *buckets);

/* Gives the sink the endpoint's errors and its final sample, and frees `delta`. */
void counter_delta_close(struct counter_delta *delta);

#endif /* COUNTERS_DELTA_H */
