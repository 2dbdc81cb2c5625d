/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * In each round, every host reads on a little, while the joiners take the halves of earlier rounds
 * up to the time that all hosts have reached. So memory holds a slice of time, and no result
 * depends on its length.
 */

#include "config.h"

#include <sys/param.h>

#include "base/heap.h"
#include "base/parallel.h"
#include "ctf/merge.h"
#include "model/pipeline/exchange.h"
#include "model/fabric/replay.h"

/* Halves in a round: in all, and at least for each host. */
#define BUDGET 32768
#define HOST_BUDGET_MIN 256

/* Each looks at every half, to find its own. */
#define JOINERS_MAX 8

#define END_OF_TIME INT64_MAX

/* A host. If another member of the team reads it, it has only the halves that are `ready`. */
struct source {
	struct host_replay replay;
	struct ctf_merge *merge;
	/* Read, and not yet taken. */
	const struct ctf_event *next;
	/* No half that is still to come is earlier. */
	int64_t reached;
	/* For the joiners, and from this round. */
	struct match_events ready, fresh;
};

struct head {
	const struct match_event *match_event, *end;
};

struct matcher {
	void *state;
	struct emitter emitter;
	/* By host. */
	struct head *heads;
	struct heap_entry *entries;
};

struct rounds {
	struct model *model;
	const struct meeting *meeting;
	struct source *sources;
	struct matcher *joiners;
	size_t source_count, own_count, joiner_count, budget;
	struct courier courier;
	char *parts;
	size_t part_size;
	/* The joiners take what is earlier. */
	int64_t limit;
};

static void read_on(struct rounds *rounds, struct source *source)
{
	const struct shape **shapes = rounds->model->job.shapes;
	struct host_replay *replay = &source->replay;
	/* Whoever holds the others up must go on, however much it has waiting. */
	size_t room = source->reached <= rounds->limit ?
			      rounds->budget :
			      rounds->budget - MIN(rounds->budget, source->ready.count);
	struct event event;

	for (; source->next; source->next = ctf_merge_next(source->merge)) {
		int64_t time = clock_align(replay->clock, source->next->time);

		source->reached = MAX(source->reached, time);
		if (source->fresh.count >= room)
			return;
		replay->now = source->reached;
		event_set(&event, shapes, source->next);
		replay_event(replay, &event);
	}
	if (source->reached != END_OF_TIME)
		replay_finish(replay);
	source->reached = END_OF_TIME;
}

/* Moves on to the joiner's next half, from the one in hand on. */
static bool find_own(const struct rounds *rounds, size_t number, struct head *head)
{
	for (; head->match_event < head->end && head->match_event->time < rounds->limit;
	     head->match_event++)
		if (head->match_event->kind != HALF_GONE &&
		    (rounds->joiner_count == 1 ||
		     head->match_event->dst % rounds->joiner_count == number ||
		     head->match_event->kind == MATCH_HOST_LOSS))
			return true;
	return false;
}

static void join(struct rounds *rounds, size_t number)
{
	struct matcher *matcher = &rounds->joiners[number];
	struct heap heap = { .entries = matcher->entries };

	for (size_t i = 0; i < rounds->source_count; i++) {
		const struct match_events *ready = &rounds->sources[i].ready;
		struct head *head = &matcher->heads[i];

		*head = (struct head){ ready->each,
				       ready->count ? ready->each + ready->count : ready->each };
		if (find_own(rounds, number, head))
			heap.entries[heap.count++] =
				(struct heap_entry){ head->match_event->time, head };
	}
	heap_build(&heap);
	while (heap.count) {
		struct head *head = heap.entries->item;

		match_event_prefetch(head->match_event);
		rounds->meeting->take(matcher->state, head->match_event++);
		if (!find_own(rounds, number, head))
			heap_remove_first(&heap);
		else if (heap.count > 1)
			heap_replace_first(&heap, head->match_event->time, head);
	}
}

/* Hosts come first, so that a lone one stays on the caller's thread and in its cache. */
static void run_task(void *arg, size_t task, unsigned int worker)
{
	struct rounds *rounds = arg;
	void *part = rounds->parts ? rounds->parts + worker * rounds->part_size : NULL;

	if (task < rounds->source_count) {
		rounds->sources[task].replay.emitter.part = part;
		read_on(rounds, &rounds->sources[task]);
	} else {
		rounds->joiners[task - rounds->source_count].emitter.part = part;
		join(rounds, task - rounds->source_count);
	}
}

static void pass_on(struct source *source, int64_t limit)
{
	struct match_events *ready = &source->ready, *fresh = &source->fresh, spare = *ready;
	size_t left = 0;

	while (left < ready->count && ready->each[ready->count - left - 1].time >= limit)
		left++;
	if (!left) {
		*ready = *fresh;
		*fresh = spare;
	} else {
		memmove(ready->each, ready->each + ready->count - left,
			left * sizeof(struct match_event));
		ready->count = left + fresh->count;
		ready->room = MAX(ready->room, ready->count);
		ready->each = memory_resize(ready->each, ready->room, sizeof(struct match_event));
		if (fresh->count)
			memcpy(ready->each + left, fresh->each,
			       fresh->count * sizeof(struct match_event));
	}
	fresh->count = 0;
}

static bool is_wanted(const struct job *job, const struct shape *shape, const struct sink *sink)
{
	if (!shape || shape->kind < EV_BEGIN || shape->kind == EV_COUNT ||
	    job->is_upstream != (shape->kind >= EV_CLASSIC_CALL))
		return false;
	return sink->region || (shape->kind != EV_REGION && shape->kind != EV_REGION_CLOSED);
}

static void add_tally(struct traffic_counts *sum, const struct traffic_counts *part)
{
	for (size_t i = 0; i < sizeof(*sum) / sizeof(uint64_t); i++)
		((uint64_t *)sum)[i] += ((const uint64_t *)part)[i];
}

static void open_source(struct rounds *rounds, size_t number, struct ctf_reading *reading,
			struct emitter emitter)
{
	const struct host_clock *clock = &rounds->model->clocks.each[number];
	const struct job *job = &rounds->model->job;
	struct source *source = &rounds->sources[number];
	const struct host *host = &job->hosts[number];

	if (!job_reads(job, host)) {
		source->reached = END_OF_TIME;
		return;
	}
	source->replay = (struct host_replay){
		job,
		host,
		clock,
		emitter,
		.match_events = &source->fresh,
		.limited = host->limit_time ? clock_align(clock, host->limit_time) : INT64_MAX,
		.activities = rounds->model->activities
	};
	activity_start(&source->replay.unknown_activity);
	source->merge =
		ctf_merge_some(reading, host->streams, host->stream_count, rounds->own_count);
	source->next = ctf_merge_next(source->merge);
}

static struct match_events *ready_of(void *rounds, uint32_t host)
{
	return &((struct rounds *)rounds)->sources[host].ready;
}

/* Halves stay with their reader until their round, so that it knows how far ahead it is. */
static void trade(struct rounds *rounds)
{
	for (size_t i = 0; i < rounds->source_count; i++)
		courier_collect(&rounds->courier, i, &rounds->sources[i].ready, rounds->limit);
	courier_deliver(&rounds->courier, ready_of, rounds);
}

static void run(struct rounds *rounds, unsigned int threads, struct ctf_reading *reading)
{
	const struct comm *comm = reading->trace->comm;

	for (bool is_last = false; !is_last;) {
		int64_t limit = END_OF_TIME;

		is_last = rounds->limit == END_OF_TIME;
		parallel_run(threads, rounds->source_count + rounds->joiner_count, run_task,
			     rounds);
		for_each(source, rounds->sources, rounds->source_count) {
			pass_on(source, rounds->limit);
			limit = MIN(limit, source->reached);
		}
		rounds->limit = comm_min(comm, limit);
		if (comm->size > 1)
			trade(rounds);
		rounds->model->reading->bytes_done = reading->bytes_done;
	}
}

/* The whole trace is read whatever range is asked for, since earlier events decide how later ones
 * join. */
void rounds_run(struct model *model, const struct meeting *meeting, const struct sink *sink,
		void *parts, size_t part_size, unsigned int threads)
{
	const struct job *job = &model->job;
	struct emitter emitter = { sink, parts, model->reading->begin, model->reading->end };
	bool *wanted = memory_zalloc(job->trace->class_count, sizeof(bool));
	struct ctf_reading reading = CTF_WHOLE(job->trace);
	struct rounds rounds = {
		.model = model,
		.meeting = meeting,
		.source_count = job->host_count,
		.joiner_count = MIN(MAX(threads / 2, 1), JOINERS_MAX),
		.parts = parts,
		.part_size = part_size,
	};

	for_each(host, job->hosts, job->host_count)
		rounds.own_count += job_reads(job, host);
	rounds.budget = MAX(BUDGET / MAX(rounds.own_count, 1), HOST_BUDGET_MIN);
	for (size_t i = 0; i < job->trace->class_count; i++)
		wanted[i] = is_wanted(job, job->shapes[i], sink);
	for_each(activity, model->activities, job->process_count + 1)
		activity_start(activity);
	reading.wanted = wanted;
	rounds.sources = memory_zalloc(rounds.source_count, sizeof(*rounds.sources));
	rounds.joiners = memory_zalloc(rounds.joiner_count, sizeof(*rounds.joiners));
	for (size_t i = 0; i < rounds.source_count; i++)
		open_source(&rounds, i, &reading, emitter);
	for_each(matcher, rounds.joiners, rounds.joiner_count) {
		matcher->emitter = emitter;
		matcher->state = meeting->open(model, &matcher->emitter);
		matcher->heads = memory_zalloc(rounds.source_count, sizeof(*matcher->heads));
		matcher->entries = memory_zalloc(rounds.source_count, sizeof(*matcher->entries));
	}

	courier_open(&rounds.courier, job);
	run(&rounds, threads, &reading);
	courier_close(&rounds.courier);
	ctf_pool_losses(&reading);

	model->counts = (struct traffic_counts){ 0 };
	model->reading->lost_events = reading.lost_events;
	model->reading->lost_packets = reading.lost_packets;
	for_each(matcher, rounds.joiners, rounds.joiner_count) {
		meeting->close(matcher->state, meeting->arg);
		free(matcher->heads);
		free(matcher->entries);
	}
	for_each(source, rounds.sources, rounds.source_count) {
		add_tally(&model->counts, &source->replay.counts);
		if (source->merge)
			ctf_merge_close(source->merge);
		free(source->ready.each);
		free(source->fresh.each);
	}
	comm_allreduce_sum(job->trace->comm, (uint64_t *)&model->counts,
			   sizeof(model->counts) / sizeof(uint64_t));
	free(rounds.joiners);
	free(rounds.sources);
	free(wanted);
}
