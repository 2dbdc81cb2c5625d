/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The passes over a trace: the directory, the clocks where there are several, and then the joins.
 */

#include "config.h"

#include <stdlib.h>

#include "model/match/event.h"

const char *const phase_names[PHASES] = { "queued", "wire", "unmatched", "transfer" };

static void align_clocks(struct model *model)
{
	struct sync_samples samples = { 0 };
	struct meeting meeting = sighting;

	meeting.arg = &samples;
	rounds_run(model, &meeting, &(struct sink){ 0 }, NULL, 0, model->reading->threads);
	sync_samples_allgather(&samples, model->job.trace->comm);
	clocks_fit(&model->clocks, &samples);
	sync_samples_free(&samples);
}

bool model_open(struct model *model, struct ctf_reading *reading, struct errmsg *errmsg)
{
	*model = (struct model){ .reading = reading };
	if (!job_open(&model->job, reading->trace, errmsg))
		return false;
	model->activities = memory_zalloc(model->job.process_count + 1, sizeof(*model->activities));
	clocks_open(&model->clocks, &model->job);
	if (model->job.is_upstream)
		survey_peers(model);
	if (model->job.host_count > 1)
		align_clocks(model);
	return true;
}

/* One thread's part of each of two sinks. */
struct tandem {
	const struct sink *sinks[2];
	void *parts[2];
};

#define TO_BOTH(kind, type)                                                     \
	static void both_##kind(void *arg, const struct type *item)             \
	{                                                                       \
		const struct tandem *tandem = arg;                              \
                                                                                \
		for (int i = 0; i < 2; i++)                                     \
			if (tandem->sinks[i]->kind)                             \
				tandem->sinks[i]->kind(tandem->parts[i], item); \
	}

TO_BOTH(op, op)
TO_BOTH(packet, packet)
TO_BOTH(message, message)
TO_BOTH(unjoined, unjoined_op)
TO_BOTH(region, region)
TO_BOTH(unreceived, unreceived_msg)
TO_BOTH(incident, incident)

#define IF_WANTED(kind) .kind = sink->kind || rider.sink.kind ? both_##kind : NULL

static void run_with_rider(struct model *model, const struct sink *sink, char *parts,
			   size_t part_size, unsigned int threads)
{
	const struct rider rider = model->rider;
	const struct sink both = { IF_WANTED(op),	IF_WANTED(packet), IF_WANTED(message),
				   IF_WANTED(unjoined), IF_WANTED(region), IF_WANTED(unreceived),
				   IF_WANTED(incident) };
	struct tandem *tandems = memory_resize(NULL, threads, sizeof(*tandems));

	for (unsigned int i = 0; i < threads; i++)
		tandems[i] = (struct tandem){ { sink, &rider.sink },
					      { parts + i * part_size,
						(char *)rider.parts + i * rider.part_size } };
	model->rider.parts = NULL;
	rounds_run(model, &joining, &both, tandems, sizeof(*tandems), threads);
	free(tandems);
}

static void pack_activities(struct packer *packer, void *arg)
{
	const struct model *model = arg;
	const struct job *job = &model->job;
	struct comm_subtree branch = comm_pack_subtree(packer, job->trace->comm);

	for_each(process, job->processes, job->process_count)
		if (comm_subtree_has(branch, (*process)->host->reader_rank))
			pack_value(packer, model->activities[(*process)->number]);
}

void model_run(struct model *model, const struct sink *sink, void *parts, size_t part_size,
	       unsigned int threads)
{
	if (model->rider.parts)
		run_with_rider(model, sink, parts, part_size, threads);
	else
		rounds_run(model, &joining, sink, parts, part_size, threads);
	comm_reduce(model->job.trace->comm, NULL, pack_activities, model);
}

void model_close(struct model *model)
{
	free(model->activities);
	clocks_close(&model->clocks);
	job_close(&model->job);
}
