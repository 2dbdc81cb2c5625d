/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds what left one host and reached another, with no need of the clocks. Packets pair by msg_id.
 * Without those, the n-th receive of a tag cannot have ended before the n-th send began, be it its
 * own or not.
 */

#include "config.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "model/half.h"

/* For each receiver. Beyond this, the oldest is taken to have lost its other half. */
#define WAITING_MAX 65536

struct waiter {
	TAILQ_ENTRY(waiter) in_inbox;
	/* Those with the same key form a ring, and the index has the newest. */
	struct waiter *newer;
	uint64_t a, b;
	int64_t time;
	bool is_send;
};

struct inbox {
	TAILQ_HEAD(, waiter) waiters;
	size_t count;
	/*
	 * Sends have been dropped here, so later ones would pair with receives that are too early.
	 */
	bool miscounts;
};

struct sighter {
	const struct job *job;
	const struct outlet *outlet;
	struct sightings sightings;
	struct hash_table inboxes, waiting;
};

static void *open_sighter(const struct model *model, struct outlet *outlet)
{
	struct sighter *sighter = memory_zalloc(1, sizeof(*sighter));

	sighter->job = &model->job;
	sighter->outlet = outlet;
	return sighter;
}

static struct inbox *inbox_of(struct sighter *sighter, uint32_t endpoint)
{
	struct inbox *inbox = hash_table_get(&sighter->inboxes, endpoint, 0);

	if (!inbox) {
		inbox = memory_zalloc(1, sizeof(*inbox));
		TAILQ_INIT(&inbox->waiters);
		hash_table_put(&sighter->inboxes, endpoint, 0, inbox);
	}
	return inbox;
}

static int64_t take_oldest(struct sighter *sighter, struct inbox *inbox, struct waiter *newest)
{
	struct waiter *oldest = newest->newer;
	int64_t time = oldest->time;

	newest->newer = oldest->newer;
	if (oldest == newest)
		hash_table_remove(&sighter->waiting, oldest->a, oldest->b);
	TAILQ_REMOVE(&inbox->waiters, oldest, in_inbox);
	inbox->count--;
	free(oldest);
	return time;
}

static void wait_for_other(struct sighter *sighter, struct inbox *inbox, struct waiter waiter)
{
	struct waiter *kept = memory_resize(NULL, 1, sizeof(*kept)), *newest,
		      *oldest = TAILQ_FIRST(&inbox->waiters);

	if (inbox->count++ >= WAITING_MAX) {
		inbox->miscounts = true;
		take_oldest(sighter, inbox,
			    hash_table_get(&sighter->waiting, oldest->a, oldest->b));
	}
	newest = hash_table_put(&sighter->waiting, waiter.a, waiter.b, kept);
	*kept = waiter;
	kept->newer = newest ? newest->newer : kept;
	if (newest)
		newest->newer = kept;
	TAILQ_INSERT_TAIL(&inbox->waiters, kept, in_inbox);
}

/* Sets what identifies it and its time, or returns false if it tells nothing. */
static bool describe(const struct sighter *sighter, struct inbox *inbox, const struct half *half,
		     struct waiter *waiter)
{
	const struct job *job = sighter->job;
	bool has_headers = job->endpoints[half->to]->headers && job->endpoints[half->from]->headers;

	*waiter = (struct waiter){ .a = (uint64_t)half->to << 32 | half->from,
				   .is_send = half->kind == HALF_SEND,
				   .time = half->packet };
	if (half->flags & HALF_NUMBERED ||
	    (half->kind == HALF_ARRIVAL && half->traffic != TRAFFIC_WRITE)) {
		waiter->b = hash_mix(0, half->msg_id);
	} else {
		inbox->miscounts |= waiter->is_send &&
				    (half->send.lost_at != NO_TIME || half->flags & HALF_THREADED);
		if (half->kind == HALF_ARRIVAL || half->flags & HALF_FAILED || inbox->miscounts ||
		    (has_headers && half->traffic != TRAFFIC_WRITE))
			return false;
		waiter->b = hash_mix(1 + half->traffic, half->tag);
	}
	if (waiter->time == NO_TIME)
		waiter->time = waiter->is_send ? half->send.begin : half->receive.end;
	return true;
}

static void take(void *state, const struct half *half)
{
	struct sighter *sighter = state;
	const struct endpoint *from = job_endpoint(sighter->job, half->from),
			      *to = job_endpoint(sighter->job, half->to);
	struct waiter waiter, *other;
	struct inbox *inbox;
	int64_t times[2];

	if (!from || !to || host_of(from) == host_of(to) ||
	    (half->kind != HALF_SEND && half->kind != HALF_ARRIVAL && half->kind != HALF_RECEIVE))
		return;
	inbox = inbox_of(sighter, half->to);
	if (!describe(sighter, inbox, half, &waiter))
		return;
	other = hash_table_get(&sighter->waiting, waiter.a, waiter.b);
	if (!other || other->is_send == waiter.is_send) {
		wait_for_other(sighter, inbox, waiter);
		return;
	}
	times[!waiter.is_send] = waiter.time;
	times[waiter.is_send] = take_oldest(sighter, inbox, other);
	if (outlet_wants(sighter->outlet, times[0]))
		link_add(sightings_link(&sighter->sightings, host_of(from)->number,
					host_of(to)->number),
			 times[0], times[1]);
}

static void free_inbox(void *item)
{
	struct inbox *inbox = item;

	for (struct waiter *waiter = TAILQ_FIRST(&inbox->waiters), *next; waiter; waiter = next) {
		next = TAILQ_NEXT(waiter, in_inbox);
		free(waiter);
	}
	free(inbox);
}

static void close_sighter(void *state, void *sightings)
{
	struct sighter *sighter = state;

	sightings_merge(sightings, &sighter->sightings);
	hash_table_free(&sighter->inboxes, free_inbox);
	hash_table_free(&sighter->waiting, NULL);
	free(sighter);
}

const struct meeting sighting = { .open = open_sighter, .take = take, .close = close_sighter };
