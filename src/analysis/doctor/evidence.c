/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the two ways of gathering evidence share. */

#include "config.h"

#include "analysis/doctor/evidence.h"

#include <stdlib.h>
#include <sys/param.h>

void speed_add(struct latency_stats *speed, const struct latency_stats *part)
{
	*speed =
		(struct latency_stats){ part->endpoint, part->size, speed->count + part->count,
					speed->count ? MIN(speed->least, part->least) : part->least,
					time_sum(speed->total, part->total) };
}

void speeds_add(struct hash_table *speeds, const struct latency_stats *part)
{
	struct latency_stats *speed = hash_table_get(speeds, part->endpoint->number, part->size);

	if (!speed) {
		speed = memory_zalloc(1, sizeof(*speed));
		hash_table_put(speeds, part->endpoint->number, part->size, speed);
	}
	speed_add(speed, part);
}

void evidence_start(struct evidence *evidence, const struct model *model)
{
	const struct job *job = &model->job;

	*evidence = (struct evidence){
		memory_zalloc(job->endpoint_count, sizeof(struct ep_stats)),
		memory_zalloc(job->endpoint_count, sizeof(struct mail)),
		.holdings = memory_zalloc(job->process_count + 1, sizeof(struct mr_usage)),
		.model = model,
		.arenas = memory_zalloc(model->reading->threads, sizeof(struct arena)),
	};
}

void evidence_merge(struct evidence *evidence, struct hash_table *accounts,
		    struct hash_table *speeds)
{
	const struct latency_stats *speed;

	pair_stats_merge(&evidence->accounts, accounts);
	for (size_t at = 0; (speed = hash_table_next(speeds, &at));)
		speeds_add(&evidence->speeds, speed);
	hash_table_free(speeds, free);
}

void evidence_free(struct evidence *evidence)
{
	for_each(arena, evidence->arenas, evidence->model->reading->threads)
		arena_free(arena);
	free(evidence->arenas);
	hash_table_free(&evidence->accounts, free);
	hash_table_free(&evidence->speeds, free);
	free(evidence->doings);
	free(evidence->mail);
	free(evidence->holdings);
}
