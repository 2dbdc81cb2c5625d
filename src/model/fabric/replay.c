/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The start and the end of a host's replay, and the dispatch of its events. */

#include "config.h"

#include "model/fabric/replay.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/fabric/close.h"
#include "model/fabric/handlers.h"
#include "model/fabric/lookup.h"
#include "model/fabric/mpi_calls.h"
#include "model/fabric/ops.h"
#include "model/fabric/packets.h"
#include "model/fabric/regions.h"
#include "model/fabric/size_limit.h"
#include "model/fabric/upstream.h"

/*
 * A snapshot may repeat the setup events of the LTTng session that records its host's counters.
 * Nothing in the two events below distinguishes a copy from the original, so the snapshot's are
 * not read.
 */
static void unbind_copies(struct binder *binder, const struct job *job)
{
	for_each(each, job->trace->event_classes, job->trace->event_class_count)
		if (job->repeats_setup[(*each)->stream_class->trace_class->index] &&
		    event_name_match("efa:setup_pin efa:setup_closed", (*each)->name))
			binder_unbind(binder, *each);
}

void replay_bind(struct binder *binder, const struct job *job, const struct emitter *emitter)
{
	if (job->is_upstream) {
		binder_add(binder, &upstream_source);
		return;
	}
	binder_add(binder, &traffic_source);
	if (emitter->wants.region)
		binder_add(binder, &region_source);
	if (emitter->wants.mpi_call)
		binder_add(binder, &mpi_call_source);
	unbind_copies(binder, job);
}

struct host_replay *replay_open(const struct host *host, const struct clocks *clocks,
				struct emitter emitter, struct activity *activities,
				struct buffer *output)
{
	struct host_replay *replay = memory_zalloc(1, sizeof(*replay));

	replay->job = clocks->job;
	replay->host = host;
	replay->clock = &clocks->each[host->number];
	replay->emitter = emitter;
	replay->output = output;
	replay->activities = activities;
	activity_start(&replay->unknown_activity);
	size_limit_start(replay);
	return replay;
}

void replay_set_worker(struct host_replay *replay, unsigned int worker)
{
	replay->emitter.worker = worker;
}

void replay_event(struct host_replay *replay, const struct event *event)
{
	replay->now = MAX(replay->now, event->time);
	size_limit_check(replay);
	event_handle(replay, event);
}

static void free_state(struct host_replay *replay)
{
	hash_table_free(&replay->recvs.claimable, free);
	hash_table_free(&replay->recvs.pattern_counts, NULL);
	hash_table_free(&replay->reorder.held, free);
	hash_table_free(&replay->incidents.rnr_retries, NULL);
	hash_table_free(&replay->closed_endpoints, NULL);
	lookup_free(replay);
	arena_free(&replay->arena);
}

void replay_finish(struct host_replay *replay)
{
	size_limit_finish(replay);
	upstream_finish(replay);
	packets_finish(replay);
	for_each(ep, replay->eps, replay->ep_count)
		close_endpoint(*ep);
	ops_finish(replay);
	regions_finish(replay);
	free_state(replay);
}

struct traffic_counts replay_close(struct host_replay *replay)
{
	struct traffic_counts counts = replay->counts;

	free(replay);
	return counts;
}
