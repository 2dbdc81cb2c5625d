/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Pairs sends with their arrivals on other hosts, without relying on the clocks. Each pair is a
 * sample for clock/clocks.h.
 *
 * With packet headers, the two sides pair by msg_id. Without them, they pair by counting: the n-th
 * receive of a tag from one sender cannot end before the n-th such send began. That holds even if
 * the receive took another of those messages. data_pairs.h adds pairs where counting fails.
 */

#include "config.h"

#include "model/pipeline/clock_pass.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "model/match/event.h"
#include "model/pipeline/data_pairs.h"
#include "model/pipeline/rounds.h"

/* For each receiving endpoint. Beyond this, the oldest event's other side is assumed to be lost. */
#define UNPAIRED_MAX 65536

/* A send or an arrival whose other side has not come yet. */
struct unpaired_event {
	TAILQ_ENTRY(unpaired_event) backlog_entry;
	/* Events with the same key form a ring, in which the newest points to the oldest. */
	struct unpaired_event *newer;
	/* The key. `a` has the two endpoints, and `b` is a hash of the msg_id or of the tag. */
	uint64_t a, b;
	int64_t time;
	bool is_send;
};

/* The unpaired events of one receiving endpoint. */
struct receiver_backlog {
	/* The oldest is first. */
	TAILQ_HEAD(, unpaired_event) events;
	size_t count;
	/* Sends are missing or out of order, so counting could pair the wrong events. */
	bool is_count_unreliable;
};

struct clock_pass {
	const struct clocks *clocks;
	/* Each consumer merges its samples into these when it is closed. */
	struct sync_samples samples;
};

/* One consumer of match events. It gets all events of some receiving endpoints. */
struct clock_sampler {
	struct clock_pass *pass;
	const struct job *job;
	const struct emitter *emitter;
	struct sync_samples samples;
	struct data_pairs *data_pairs;
	/* Of struct receiver_backlog, by endpoint number. */
	struct hash_table backlogs;
	/* The newest struct unpaired_event of each key. */
	struct hash_table newest_by_key;
};

static void *open_sampler(void *pass, const struct emitter *emitter)
{
	struct clock_sampler *sampler = memory_zalloc(1, sizeof(*sampler));

	sampler->pass = pass;
	sampler->job = sampler->pass->clocks->job;
	sampler->emitter = emitter;
	sampler->data_pairs = data_pairs_open(sampler->pass->clocks, emitter, &sampler->samples);
	return sampler;
}

static struct receiver_backlog *get_backlog(struct clock_sampler *sampler, uint32_t endpoint)
{
	struct receiver_backlog *backlog = hash_table_get(&sampler->backlogs, endpoint, 0);

	if (!backlog) {
		backlog = memory_zalloc(1, sizeof(*backlog));
		TAILQ_INIT(&backlog->events);
		hash_table_put(&sampler->backlogs, endpoint, 0, backlog);
	}
	return backlog;
}

/* Removes the oldest event with the same key as `newest`, and returns its time. */
static int64_t remove_oldest(struct clock_sampler *sampler, struct receiver_backlog *backlog,
			     struct unpaired_event *newest)
{
	struct unpaired_event *oldest = newest->newer;
	int64_t time = oldest->time;

	newest->newer = oldest->newer;
	if (oldest == newest)
		hash_table_remove(&sampler->newest_by_key, oldest->a, oldest->b);
	TAILQ_REMOVE(&backlog->events, oldest, backlog_entry);
	backlog->count--;
	free(oldest);
	return time;
}

static void add_unpaired(struct clock_sampler *sampler, struct receiver_backlog *backlog,
			 struct unpaired_event event)
{
	struct unpaired_event *kept = memory_resize(NULL, 1, sizeof(*kept)), *newest,
			      *oldest = TAILQ_FIRST(&backlog->events);

	if (backlog->count++ >= UNPAIRED_MAX) {
		backlog->is_count_unreliable = true;
		remove_oldest(sampler, backlog,
			      hash_table_get(&sampler->newest_by_key, oldest->a, oldest->b));
	}
	newest = hash_table_put(&sampler->newest_by_key, event.a, event.b, kept);
	*kept = event;
	kept->newer = newest ? newest->newer : kept;
	if (newest)
		newest->newer = kept;
	TAILQ_INSERT_TAIL(&backlog->events, kept, backlog_entry);
}

/* Fills in `event` from `match_event`. Returns false if the event can give no sample. */
static bool set_key_and_time(const struct clock_sampler *sampler, struct receiver_backlog *backlog,
			     const struct match_event *match_event, struct unpaired_event *event)
{
	const struct job *job = sampler->job;
	bool has_headers = job->endpoints[match_event->dst]->has_headers &&
			   job->endpoints[match_event->src]->has_headers;

	*event = (struct unpaired_event){ .a = (uint64_t)match_event->dst << 32 | match_event->src,
					  .is_send = match_event->kind == MATCH_SEND,
					  .time = match_event->packet_time };
	if (match_event->flags & MATCH_HAS_MSG_ID ||
	    (match_event->kind == MATCH_ARRIVAL && match_event->traffic != TRAFFIC_WRITE)) {
		event->b = hash_mix(0, match_event->msg_id);
	} else {
		backlog->is_count_unreliable |=
			event->is_send && (match_event->send.lost_at != NO_TIME ||
					   match_event->flags & MATCH_THREADED);
		if (match_event->kind == MATCH_ARRIVAL || match_event->flags & MATCH_FAILED ||
		    backlog->is_count_unreliable ||
		    (has_headers && match_event->traffic != TRAFFIC_WRITE))
			return false;
		event->b = hash_mix(1 + match_event->traffic, match_event->tag);
	}
	if (event->time == NO_TIME)
		event->time = event->is_send ? match_event->send.begin : match_event->receive.end;
	return true;
}

static void on_match_event(void *state, const void *item)
{
	const struct match_event *match_event = item;
	struct clock_sampler *sampler = state;
	const struct endpoint *from = job_endpoint(sampler->job, match_event->src),
			      *to = job_endpoint(sampler->job, match_event->dst);
	struct unpaired_event event, *other;
	struct receiver_backlog *backlog;
	int64_t times[2];

	data_pairs_take(sampler->data_pairs, match_event);
	if (!from || !to || host_of(from) == host_of(to) ||
	    (match_event->kind != MATCH_SEND && match_event->kind != MATCH_ARRIVAL &&
	     match_event->kind != MATCH_RECV))
		return;
	backlog = get_backlog(sampler, match_event->dst);
	if (!set_key_and_time(sampler, backlog, match_event, &event))
		return;
	other = hash_table_get(&sampler->newest_by_key, event.a, event.b);
	if (!other || other->is_send == event.is_send) {
		add_unpaired(sampler, backlog, event);
		return;
	}
	times[!event.is_send] = event.time;
	times[event.is_send] = remove_oldest(sampler, backlog, other);
	if (emitter_in_range(sampler->emitter, times[0]))
		host_pair_add(sync_samples_get_pair(&sampler->samples, host_of(from)->number,
						    host_of(to)->number),
			      times[0], times[1]);
}

static void free_backlog(void *item)
{
	struct receiver_backlog *backlog = item;

	for (struct unpaired_event *event = TAILQ_FIRST(&backlog->events), *next; event;
	     event = next) {
		next = TAILQ_NEXT(event, backlog_entry);
		free(event);
	}
	free(backlog);
}

static void close_sampler(void *state)
{
	struct clock_sampler *sampler = state;

	data_pairs_close(sampler->data_pairs);
	sync_samples_merge(&sampler->pass->samples, &sampler->samples);
	hash_table_free(&sampler->backlogs, free_backlog);
	hash_table_free(&sampler->newest_by_key, NULL);
	free(sampler);
}

void clock_pass_run(struct model *model)
{
	struct clock_pass pass = { .clocks = &model->clocks };

	rounds_run(model,
		   &(struct consumer_class){ open_sampler, on_match_event, close_sampler, &pass },
		   NULL, model->reading->threads);
	sync_samples_allgather(&pass.samples, model->job.trace->comm);
	clocks_fit(&model->clocks, &pass.samples);
	sync_samples_free(&pass.samples);
}
