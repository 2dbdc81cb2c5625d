/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The passes over a trace: the directory, the clocks where there are several, and then the joins.
 */

#include "config.h"

#include <stdlib.h>

#include "model/half.h"

const char *const phase_names[PHASES] = { "queued", "wire", "unmatched", "transfer" };

static void align_clocks(struct model *model)
{
	struct sightings sightings = { 0 };
	struct meeting meeting = sighting;

	meeting.arg = &sightings;
	rounds_run(model, &meeting, &(struct sink){ 0 }, NULL, 0, model->reading->threads);
	clocks_fit(&model->clocks, &sightings);
	sightings_free(&sightings);
}

bool model_open(struct model *model, struct ctf_reading *reading, struct problem *problem)
{
	*model = (struct model){ .reading = reading };
	if (!job_open(&model->job, reading->trace, problem))
		return false;
	model->paces = memory_zeros(model->job.process_count + 1, sizeof(*model->paces));
	clocks_open(&model->clocks, &model->job);
	if (model->job.classic)
		survey_peers(model);
	if (model->job.host_count > 1)
		align_clocks(model);
	return true;
}

void model_run(struct model *model, const struct sink *sink, void *parts, size_t part_size,
	       unsigned int threads)
{
	rounds_run(model, &joining, sink, parts, part_size, threads);
}

void model_close(struct model *model)
{
	free(model->paces);
	clocks_close(&model->clocks);
	job_close(&model->job);
}
