/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * In each round, every host's replay reads a little further. Meanwhile the consumers take the match
 * events of earlier rounds, up to the horizon: the time that all hosts have reached. So memory
 * holds only a slice of time, and no result depends on the length of that slice.
 */

#include "config.h"

#include "model/pipeline/rounds.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "model/fabric/replay.h"
#include "model/match/event.h"
#include "model/pipeline/match_exchange.h"

/* How many match events a round may produce: on all hosts together, and at least on each. */
#define ROUND_BUDGET 32768
#define HOST_BUDGET_MIN 256

/* Each consumer scans all events for its own, so more would gain nothing. */
#define CONSUMERS_MAX 8

#define END_OF_TIME INT64_MAX

/* One host. If another MPI rank reads it, only `reached` is set. */
struct host_task {
	struct host_replay *replay;
	struct event_reader reader;
	/* The event that has been read but not replayed, or NULL at the end. */
	const struct event *next;
	/* The host will produce no match event before this time. */
	int64_t reached;
};

struct consumer_task {
	void *state;
	struct emitter emitter;
};

struct rounds {
	struct model *model;
	const struct consumer_class *class;
	struct binder binder;
	struct exchange *exchange;
	struct host_task *hosts;
	struct consumer_task *consumers;
	size_t host_count, consumer_count;
	/* The match events that one host may produce in a round. */
	size_t budget;
	int64_t horizon;
};

static void replay_slice(struct rounds *rounds, size_t number)
{
	struct host_task *host = &rounds->hosts[number];
	const struct buffer *output = exchange_output(rounds->exchange, number);
	/* The host that sets the horizon must go on, however large its backlog. */
	size_t backlog =
		host->reached <= rounds->horizon ? 0 : exchange_backlog(rounds->exchange, number);
	size_t limit = (rounds->budget - MIN(rounds->budget, backlog)) * sizeof(struct match_event);

	for (; host->next; host->next = event_reader_next(&host->reader)) {
		host->reached = MAX(host->reached, host->next->time);
		if (output->len >= limit)
			return;
		replay_event(host->replay, host->next);
	}
	if (host->reached != END_OF_TIME)
		replay_finish(host->replay);
	host->reached = END_OF_TIME;
}

/* The hosts are the first tasks, so that a single host stays on the caller's thread and cache. */
static void run_task(void *arg, size_t task, unsigned int worker)
{
	struct rounds *rounds = arg;

	if (task < rounds->host_count) {
		if (!rounds->hosts[task].replay)
			return;
		replay_set_worker(rounds->hosts[task].replay, worker);
		replay_slice(rounds, task);
	} else {
		size_t number = task - rounds->host_count;
		struct consumer_task *consumer = &rounds->consumers[number];

		consumer->emitter.worker = worker;
		exchange_consume(rounds->exchange, number, rounds->class->take, consumer->state);
	}
}

static void run_rounds(struct rounds *rounds, unsigned int threads)
{
	struct model *model = rounds->model;

	for (bool is_last = false; !is_last;) {
		int64_t reached = END_OF_TIME;

		is_last = rounds->horizon == END_OF_TIME;
		parallel_run(threads, rounds->host_count + rounds->consumer_count, run_task,
			     rounds);
		for_each(host, rounds->hosts, rounds->host_count)
			reached = MIN(reached, host->reached);
		rounds->horizon = comm_min(model->job.trace->comm, reached);
		exchange_advance(rounds->exchange, rounds->horizon);
		model->reading->bytes_done = rounds->binder.reading.bytes_done;
	}
}

static void open_hosts(struct rounds *rounds, struct emitter emitter)
{
	struct model *model = rounds->model;
	const struct job *job = &model->job;
	size_t own_count = 0;

	for_each(host, job->hosts, job->host_count)
		own_count += job_reads_host(job, host);
	rounds->budget = MAX(ROUND_BUDGET / MAX(own_count, 1), HOST_BUDGET_MIN);
	rounds->hosts = memory_zalloc(job->host_count, sizeof(*rounds->hosts));
	for_each(host, job->hosts, job->host_count) {
		struct host_task *task = &rounds->hosts[host->number];

		if (!job_reads_host(job, host)) {
			task->reached = END_OF_TIME;
			continue;
		}
		task->replay = replay_open(host, &model->clocks, emitter, model->activities,
					   exchange_output(rounds->exchange, host->number));
		event_reader_open(&task->reader, &rounds->binder,
				  host_streams(host, &model->clocks.each[host->number]), own_count);
		task->next = event_reader_next(&task->reader);
	}
}

/* Also sums the hosts' counts into the model. */
static void close_hosts(struct rounds *rounds)
{
	struct model *model = rounds->model;
	uint64_t *sums = (uint64_t *)&model->counts;
	size_t count = sizeof(model->counts) / sizeof(*sums);

	model->counts = (struct traffic_counts){ 0 };
	for_each(host, model->job.hosts, model->job.host_count) {
		struct host_task *task = &rounds->hosts[host->number];
		struct traffic_counts counts;

		if (!job_reads_host(&model->job, host))
			continue;
		counts = replay_close(task->replay);
		for (size_t i = 0; i < count; i++)
			sums[i] += ((const uint64_t *)&counts)[i];
		event_reader_close(&task->reader);
	}
	comm_allreduce_sum(model->job.trace->comm, sums, count);
	free(rounds->hosts);
}

void rounds_run(struct model *model, const struct consumer_class *class,
		const struct sink_list *sinks, unsigned int threads)
{
	const struct job *job = &model->job;
	struct emitter emitter =
		emitter_for(sinks, (struct span){ model->reading->begin, model->reading->end });
	struct rounds rounds = {
		.model = model,
		.class = class,
		.host_count = job->host_count,
		.consumer_count = MIN(MAX(threads / 2, 1), CONSUMERS_MAX),
	};

	for_each(activity, model->activities, job->process_count + 1)
		activity_start(activity);
	binder_open(&rounds.binder, job->trace);
	replay_bind(&rounds.binder, job, &emitter);
	rounds.exchange = exchange_open(&match_event_class, job, job->trace->comm,
					rounds.host_count, rounds.consumer_count);
	open_hosts(&rounds, emitter);
	rounds.consumers = memory_zalloc(rounds.consumer_count, sizeof(*rounds.consumers));
	for_each(consumer, rounds.consumers, rounds.consumer_count) {
		consumer->emitter = emitter;
		consumer->state = class->open(class->arg, &consumer->emitter);
	}

	run_rounds(&rounds, threads);

	ctf_allreduce_losses(&rounds.binder.reading);
	model->reading->lost_events = rounds.binder.reading.lost_events;
	model->reading->lost_packets = rounds.binder.reading.lost_packets;
	for_each(consumer, rounds.consumers, class->close ? rounds.consumer_count : 0)
		class->close(consumer->state);
	free(rounds.consumers);
	close_hosts(&rounds);
	exchange_close(rounds.exchange);
	binder_close(&rounds.binder);
}
