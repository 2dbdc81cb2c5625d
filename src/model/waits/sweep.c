/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Events with the same time are held back and sorted. */

#include "config.h"

#include "model/waits/sweep.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/runtime/runtimes.h"
#include "model/waits/calls.h"
#include "model/waits/flows.h"
#include "model/waits/transfers.h"

struct sweep {
	const struct job *job;
	const struct clocks *clocks;
	const struct emitter *emitter;
	struct blame *blame;
	struct flows *flows;
	struct calls *calls;
	struct stripe_merger merger;
	/* An array of struct wait_event with the same time. */
	struct buffer ties;
};

struct sweep *sweep_open(struct mpi_state *mpi, const struct clocks *clocks,
			 const struct emitter *emitter)
{
	struct sweep *sweep = memory_zalloc(1, sizeof(*sweep));

	sweep->job = clocks->job;
	sweep->clocks = clocks;
	sweep->emitter = emitter;
	sweep->blame = blame_open(clocks, emitter);
	sweep->flows = flows_open(clocks, emitter, sweep->blame);
	sweep->calls = calls_open(mpi, clocks, emitter, sweep->blame, sweep->flows);
	sweep->merger = (struct stripe_merger){ sweep->job, .emitter = emitter };
	return sweep;
}

static void take_wait(struct sweep *sweep, const struct wait_event *event)
{
	const struct endpoint *peer = job_endpoint(sweep->job, event->peer);
	struct raw_wait wait = {
		.endpoint = sweep->job->endpoints[event->endpoint],
		.peer = peer ? process_of(peer) : NULL,
		.span = { event->wait.begin, event->time },
		.ready = event->wait.ready,
		.pause = event->wait.pause,
		.message = event->wait.message,
		.reason = event->kind == EVENT_MESSAGE_WAIT ? WAIT_FOR_DATA : WAIT_FOR_COMPLETION,
	};

	if (!wait.endpoint->runtime && !calls_adjust_wait(sweep->calls, &wait))
		return;
	if (event->is_tagged)
		wait.call = tag_info_of(process_of(wait.endpoint), event->wait.tag).collective;
	wait.is_startup = wait.pause.begin == NO_TIME;
	if (wait.is_startup && peer)
		wait.pause.begin =
			clock_align(&sweep->clocks->each[host_of(peer)->number], peer->enable_time);
	flows_other_wait(sweep->flows, process_of(wait.endpoint), wait.span);
	blame_wait(sweep->blame, &wait);
}

static void take_event(struct sweep *sweep, const struct wait_event *event)
{
	const struct endpoint *endpoint = sweep->job->endpoints[event->endpoint];
	const struct runtime *runtime = endpoint_runtime(endpoint);
	bool is_first;

	switch (event->kind) {
	case EVENT_LOSS:
		blame_exempt(sweep->blame, process_of(endpoint), (struct span){ 0, event->time });
		if (runtime->credits)
			flows_loss(sweep->flows, endpoint, event->time);
		return;
	case EVENT_CREDIT:
		return flows_credit(sweep->flows, event);
	case EVENT_DATA:
		is_first = !runtime->is_next_stripe || stripe_merger_add(&sweep->merger, event);
		if (runtime->credits && wants_waits(sweep->emitter))
			flows_data(sweep->flows, event, is_first);
		return;
	default:
		return take_wait(sweep, event);
	}
}

static int by_kind_and_endpoint(const void *left, const void *right)
{
	const struct wait_event *a = left, *b = right;

	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	return COMPARE(a->endpoint, b->endpoint) ?:
		       COMPARE(a->peer, b->peer) ?:
						   memcmp(&a->call, &b->call, sizeof(a->call));
}

static void take_ties(struct sweep *sweep)
{
	struct wait_event *events = (void *)sweep->ties.data;
	size_t count = sweep->ties.len / sizeof(*events);

	if (count > 1)
		qsort(events, count, sizeof(*events), by_kind_and_endpoint);
	for_each(event, events, count)
		if (event->kind >= EVENT_CALL_RETURN && event->kind <= EVENT_CALL_LISTED)
			calls_take(sweep->calls, event);
		else
			take_event(sweep, event);
	sweep->ties.len = 0;
}

void sweep_take(struct sweep *sweep, const struct wait_event *event)
{
	if (sweep->ties.len && ((struct wait_event *)(void *)sweep->ties.data)->time != event->time)
		take_ties(sweep);
	buffer_add(&sweep->ties, event, sizeof(*event));
}

void sweep_close(struct sweep *sweep, struct activity *activities)
{
	take_ties(sweep);
	stripe_merger_close(&sweep->merger);
	calls_close(sweep->calls, activities);
	flows_close(sweep->flows, activities);
	blame_close(sweep->blame);
	buffer_free(&sweep->ties);
	free(sweep);
}
