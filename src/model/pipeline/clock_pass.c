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
#define UNPAIRED_MAX 65536

struct unpaired_event {
	TAILQ_ENTRY(unpaired_event) backlog_entry;
	/* Those with the same key form a ring, and the index has the newest. */
	struct unpaired_event *newer;
	uint64_t a, b;
	int64_t time;
	bool is_send;
};

struct receiver_backlog {
	TAILQ_HEAD(, unpaired_event) events;
	size_t count;
	/*
	 * Sends have been dropped here, so later ones would pair with receives that are too early.
	 */
	bool is_count_unreliable;
};

struct clock_pass {
	const struct job *job;
	/* Each consumer merges its samples into these when it is closed. */
	struct sync_samples samples;
};

struct clock_sampler {
	struct clock_pass *pass;
	const struct job *job;
	const struct emitter *emitter;
	struct sync_samples samples;
	struct hash_table backlogs, newest_by_key;
};

static void *open_sampler(void *pass, const struct emitter *emitter)
{
	struct clock_sampler *sampler = memory_zalloc(1, sizeof(*sampler));

	sampler->pass = pass;
	sampler->job = sampler->pass->job;
	sampler->emitter = emitter;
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

/* Sets what identifies it and its time, or returns false if it tells nothing. */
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

	sync_samples_merge(&sampler->pass->samples, &sampler->samples);
	hash_table_free(&sampler->backlogs, free_backlog);
	hash_table_free(&sampler->newest_by_key, NULL);
	free(sampler);
}

void clock_pass_run(struct model *model)
{
	struct clock_pass pass = { .job = &model->job };

	rounds_run(model,
		   &(struct consumer_class){ open_sampler, on_match_event, close_sampler, &pass },
		   NULL, model->reading->threads);
	sync_samples_allgather(&pass.samples, model->job.trace->comm);
	clocks_fit(&model->clocks, &pass.samples);
	sync_samples_free(&pass.samples);
}
