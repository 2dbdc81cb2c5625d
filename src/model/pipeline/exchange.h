/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Takes items from producers to consumers by key, in order of time. A producer is the replay of one
 * host. All items with one key reach one consumer, on one thread of one MPI rank.
 *
 * It works in rounds. During a round, producers append items, while consumers take those of earlier
 * rounds that are before the horizon. Between rounds, one thread calls exchange_advance().
 */

#ifndef PIPELINE_EXCHANGE_H
#define PIPELINE_EXCHANGE_H

#include "base/comm.h"

/* An item with this key goes to every consumer on every rank. */
#define EXCHANGE_BROADCAST UINT64_MAX

/* Describes the items. An item is a structure whose first member is its time, as an int64_t. */
struct exchange_class {
	size_t item_size;
	uint64_t (*key_of)(const void *item);
	/* The MPI rank that consumes a key. */
	unsigned int (*rank_of)(const void *arg, uint64_t key);
	/*
	 * Packs or unpacks what an item points to, and frees that once it is packed. May be NULL.
	 */
	void (*pack_pointers)(struct packer *packer, const void *arg, void *item);
};

/* `arg` goes to the callbacks of `class`. Every rank has the same `producers`, and runs some. */
struct exchange *exchange_open(const struct exchange_class *class, const void *arg,
			       const struct comm *comm, size_t producers, size_t consumers);

/* The buffer to which a producer appends its items, in order of time. Its address never changes. */
struct buffer *exchange_output(struct exchange *exchange, size_t producer);

/* The number of a producer's items from earlier rounds that are still held. */
size_t exchange_backlog(const struct exchange *exchange, size_t producer);

/* Calls `take` for each of a consumer's items in this round. Ties go to the lower producer. */
void exchange_consume(struct exchange *exchange, size_t consumer,
		      void (*take)(void *state, const void *item), void *state);

/* Collective. Starts the next round. No producer on any rank may add an item before `horizon`. */
void exchange_advance(struct exchange *exchange, int64_t horizon);

void exchange_close(struct exchange *exchange);

#endif /* PIPELINE_EXCHANGE_H */
