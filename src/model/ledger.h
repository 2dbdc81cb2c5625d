/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps an endpoint's latest counters, to work out what each reading adds to them. */

#ifndef MODEL_LEDGER_H
#define MODEL_LEDGER_H

#include "model/readings.h"

/* Reads one host's readings. */
struct bookkeeper {
	const struct model *model;
	const struct host *host;
	const struct readings_sink *sink;
	void *part;
	/* Of the event in hand: its reading's time, and whether that is within the range. */
	int64_t now;
	bool counts;
};

struct ledger {
	const struct bookkeeper *keeper;
	struct outcome outcome;
	/* By kind and size; by kind and peer. */
	struct hash_table sizes, peers;
	struct error_row *errors;
	size_t error_count;
	struct spins spins[OP_KINDS];
	/* As indexes into the address vector. */
	uint32_t spin_peers[OP_KINDS], pending_peers[OP_KINDS];
	/* Of the reading at `pending_time`, which may not have ended. */
	struct backlog pending[OP_KINDS];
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

struct ledger *ledger_open(const struct bookkeeper *keeper, const struct endpoint *endpoint);

/* `buckets` is the field of that name, or NULL. */
void ledger_take(struct ledger *ledger, const struct event *event, const struct ctf_field *buckets);

/* Tells the sink of its failures and its outcome, and frees it. */
void ledger_close(struct ledger *ledger);

#endif /* MODEL_LEDGER_H */
