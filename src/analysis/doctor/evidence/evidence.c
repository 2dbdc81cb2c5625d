/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Allocates and frees evidence. */

#include "config.h"

#include "analysis/doctor/evidence/evidence.h"

#include <stdlib.h>

struct evidence *evidence_new(const struct model *model, unsigned int kinds)
{
	const struct job *job = &model->job;
	struct evidence *evidence = memory_zalloc(1, sizeof(*evidence));

	evidence->model = model;
	evidence->kinds = kinds;
	evidence->endpoints = memory_zalloc(job->endpoint_count, sizeof(struct ep_stats));
	evidence->mr_usage = memory_zalloc(job->process_count + 1, sizeof(struct mr_usage));
	evidence->arenas = memory_zalloc(model->reading->threads, sizeof(struct arena));
	return evidence;
}

void evidence_free(struct evidence *evidence)
{
	if (!evidence)
		return;
	evidence_free(evidence->whole_run);
	for_each(arena, evidence->arenas, evidence->model->reading->threads)
		arena_free(arena);
	free(evidence->arenas);
	hash_table_free(&evidence->pairs, free);
	hash_table_free(&evidence->latencies, free);
	counted_flows_free(&evidence->counted_flows);
	stacks_free(&evidence->stacks);
	free(evidence->endpoints);
	free(evidence->mr_usage);
	free(evidence);
}
