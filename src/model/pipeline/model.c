/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The order of the passes over a trace. */

#include "config.h"

#include "model/pipeline/model.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "model/code/locations.h"
#include "model/counters/reader.h"
#include "model/match/matcher.h"
#include "model/mpi/read.h"
#include "model/pipeline/clock_pass.h"
#include "model/pipeline/infer_peers.h"
#include "model/pipeline/rounds.h"
#include "model/pipeline/wait_pass.h"
#include "model/topology/open.h"

bool model_open(struct model *model, struct ctf_reading *reading, struct errmsg *errmsg)
{
	*model = (struct model){ .reading = reading };
	if (!job_open(&model->job, reading->trace, errmsg))
		return false;
	runtimes_detect(&model->job, reading->threads);
	model->activities = memory_zalloc(model->job.process_count + 1, sizeof(*model->activities));
	model->locations = locations_open(&model->job);
	clocks_open(&model->clocks, &model->job);
	mpi_state_open(&model->mpi, &model->job);
	if (model->job.is_upstream)
		infer_peers(model);
	if (model->job.host_count > 1)
		clock_pass_run(model);
	mpi_state_read(&model->mpi, &model->clocks);
	return true;
}

static void *open_matcher(void *arg, const struct emitter *emitter)
{
	const struct model *model = arg;

	return matcher_open(&model->job, &model->clocks, emitter);
}

static void take_match_event(void *matcher, const void *event)
{
	matcher_take(matcher, event);
}

static void close_matcher(void *matcher)
{
	matcher_close(matcher);
}

static void pack_activities(struct packer *packer, void *arg)
{
	const struct model *model = arg;
	const struct job *job = &model->job;
	struct comm_subtree subtree = comm_pack_subtree(packer, job->trace->comm);

	for_each(process, job->processes, job->process_count)
		if (comm_subtree_has(subtree, (*process)->host->reader_rank))
			pack_value(packer, model->activities[(*process)->number]);
}

void model_run(struct model *model, const struct sink_list *sinks, unsigned int threads)
{
	struct consumer_class matchers = { open_matcher, take_match_event, close_matcher, model };
	struct wait_pass waits;

	rounds_run(model, &matchers, wait_pass_begin(&waits, model, sinks, threads), threads);
	comm_reduce(model->job.trace->comm, NULL, pack_activities, model);
	wait_pass_finish(&waits);
}

struct counter_pass {
	struct model *model;
	const struct counter_sink *sink;
	char *parts;
	size_t part_size;
	unsigned int threads;
	struct binder binder;
};

static void read_host_counters(void *arg, size_t host, unsigned int worker)
{
	struct counter_pass *pass = arg;
	struct model *model = pass->model;
	struct counter_reader reader = {
		.job = &model->job,
		.host = &model->job.hosts[host],
		.clock = &model->clocks.each[host],
		.range = { model->reading->begin, model->reading->end },
		.sink = pass->sink,
		.part = pass->parts + worker * pass->part_size,
	};

	if (!job_reads_host(reader.job, reader.host))
		return;
	counters_read_host(&reader, &pass->binder, pass->threads);
	model->reading->bytes_done = pass->binder.reading.bytes_done;
}

/* Counters need no exchange: each host's are read by themselves. */
void model_run_counters(struct model *model, const struct counter_sink *sink, void *parts,
			size_t part_size, unsigned int threads)
{
	struct counter_pass pass = { model, sink, parts, part_size, .threads = threads };

	binder_open(&pass.binder, model->job.trace);
	binder_add(&pass.binder, &counter_source);
	parallel_run(threads, model->job.host_count, read_host_counters, &pass);
	ctf_allreduce_losses(&pass.binder.reading);
	binder_close(&pass.binder);
}

void model_close(struct model *model)
{
	free(model->activities);
	locations_close(model->locations);
	mpi_state_close(&model->mpi);
	clocks_close(&model->clocks);
	job_close(&model->job);
}
