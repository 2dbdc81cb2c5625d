/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds what left one host and reached another, with no need of the clocks. Packets pair by msg_id.
 * Without those, the n-th receive of a tag cannot have ended before the n-th send began, be it its
 * own or not.
 */

#include "config.h"

#include "model/pipeline/clock_pass.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "model/match/event.h"
#include "model/pipeline/rounds.h"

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

struct rx_ctx {
	TAILQ_HEAD(, waiter) waiters;
	size_t count;
	/*
	 * Sends have been dropped here, so later ones would pair with receives that are too early.
	 */
	bool miscounts;
};

struct clock_pass {
	const struct job *job;
	/* Each consumer merges its samples into these when it is closed. */
	struct sync_samples samples;
};

struct sighter {
	struct clock_pass *pass;
	const struct job *job;
	const struct emitter *emitter;
	struct sync_samples samples;
	struct hash_table rx_ctxs, waiting;
};

static void *open_sighter(void *pass, const struct emitter *emitter)
{
	struct sighter *sighter = memory_zalloc(1, sizeof(*sighter));

	sighter->pass = pass;
	sighter->job = sighter->pass->job;
	sighter->emitter = emitter;
	return sighter;
}

static struct rx_ctx *inbox_of(struct sighter *sighter, uint32_t endpoint)
{
	struct rx_ctx *rx = hash_table_get(&sighter->rx_ctxs, endpoint, 0);

	if (!rx) {
		rx = memory_zalloc(1, sizeof(*rx));
		TAILQ_INIT(&rx->waiters);
		hash_table_put(&sighter->rx_ctxs, endpoint, 0, rx);
	}
	return rx;
}

static int64_t take_oldest(struct sighter *sighter, struct rx_ctx *rx, struct waiter *newest)
{
	struct waiter *oldest = newest->newer;
	int64_t time = oldest->time;

	newest->newer = oldest->newer;
	if (oldest == newest)
		hash_table_remove(&sighter->waiting, oldest->a, oldest->b);
	TAILQ_REMOVE(&rx->waiters, oldest, in_inbox);
	rx->count--;
	free(oldest);
	return time;
}

static void wait_for_other(struct sighter *sighter, struct rx_ctx *rx, struct waiter waiter)
{
	struct waiter *kept = memory_resize(NULL, 1, sizeof(*kept)), *newest,
		      *oldest = TAILQ_FIRST(&rx->waiters);

	if (rx->count++ >= WAITING_MAX) {
		rx->miscounts = true;
		take_oldest(sighter, rx, hash_table_get(&sighter->waiting, oldest->a, oldest->b));
	}
	newest = hash_table_put(&sighter->waiting, waiter.a, waiter.b, kept);
	*kept = waiter;
	kept->newer = newest ? newest->newer : kept;
	if (newest)
		newest->newer = kept;
	TAILQ_INSERT_TAIL(&rx->waiters, kept, in_inbox);
}

/* Sets what identifies it and its time, or returns false if it tells nothing. */
static bool describe(const struct sighter *sighter, struct rx_ctx *rx,
		     const struct match_event *match_event, struct waiter *waiter)
{
	const struct job *job = sighter->job;
	bool has_headers = job->endpoints[match_event->dst]->has_headers &&
			   job->endpoints[match_event->src]->has_headers;

	*waiter = (struct waiter){ .a = (uint64_t)match_event->dst << 32 | match_event->src,
				   .is_send = match_event->kind == MATCH_SEND,
				   .time = match_event->packet_time };
	if (match_event->flags & MATCH_HAS_MSG_ID ||
	    (match_event->kind == MATCH_ARRIVAL && match_event->traffic != TRAFFIC_WRITE)) {
		waiter->b = hash_mix(0, match_event->msg_id);
	} else {
		rx->miscounts |= waiter->is_send && (match_event->send.lost_at != NO_TIME ||
						     match_event->flags & MATCH_THREADED);
		if (match_event->kind == MATCH_ARRIVAL || match_event->flags & MATCH_FAILED ||
		    rx->miscounts || (has_headers && match_event->traffic != TRAFFIC_WRITE))
			return false;
		waiter->b = hash_mix(1 + match_event->traffic, match_event->tag);
	}
	if (waiter->time == NO_TIME)
		waiter->time = waiter->is_send ? match_event->send.begin : match_event->receive.end;
	return true;
}

static void take(void *state, const void *item)
{
	const struct match_event *match_event = item;
	struct sighter *sighter = state;
	const struct endpoint *from = job_endpoint(sighter->job, match_event->src),
			      *to = job_endpoint(sighter->job, match_event->dst);
	struct waiter waiter, *other;
	struct rx_ctx *rx;
	int64_t times[2];

	if (!from || !to || host_of(from) == host_of(to) ||
	    (match_event->kind != MATCH_SEND && match_event->kind != MATCH_ARRIVAL &&
	     match_event->kind != MATCH_RECV))
		return;
	rx = inbox_of(sighter, match_event->dst);
	if (!describe(sighter, rx, match_event, &waiter))
		return;
	other = hash_table_get(&sighter->waiting, waiter.a, waiter.b);
	if (!other || other->is_send == waiter.is_send) {
		wait_for_other(sighter, rx, waiter);
		return;
	}
	times[!waiter.is_send] = waiter.time;
	times[waiter.is_send] = take_oldest(sighter, rx, other);
	if (emitter_in_range(sighter->emitter, times[0]))
		link_add(sync_samples_link(&sighter->samples, host_of(from)->number,
					   host_of(to)->number),
			 times[0], times[1]);
}

static void free_inbox(void *item)
{
	struct rx_ctx *rx = item;

	for (struct waiter *waiter = TAILQ_FIRST(&rx->waiters), *next; waiter; waiter = next) {
		next = TAILQ_NEXT(waiter, in_inbox);
		free(waiter);
	}
	free(rx);
}

static void close_sighter(void *state)
{
	struct sighter *sighter = state;

	sync_samples_merge(&sighter->pass->samples, &sighter->samples);
	hash_table_free(&sighter->rx_ctxs, free_inbox);
	hash_table_free(&sighter->waiting, NULL);
	free(sighter);
}

void clock_pass_run(struct model *model)
{
	struct clock_pass pass = { .job = &model->job };

	rounds_run(model, &(struct consumer_class){ open_sighter, take, close_sighter, &pass },
		   NULL, model->reading->threads);
	sync_samples_allgather(&pass.samples, model->job.trace->comm);
	clocks_fit(&model->clocks, &pass.samples);
	sync_samples_free(&pass.samples);
}
