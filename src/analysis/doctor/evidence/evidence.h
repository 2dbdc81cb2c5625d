/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The evidence is all that the doctor keeps of a trace: what was unfinished at its end, and sums of
 * the rest. Its size does not depend on the length of the run. from_events.c and from_counters.c
 * fill in the same structure, and `kinds` says what is in it.
 */

#ifndef DOCTOR_EVIDENCE_EVIDENCE_H
#define DOCTOR_EVIDENCE_EVIDENCE_H

#include "analysis/doctor/evidence/ep_stats.h"
#include "analysis/doctor/evidence/kinds.h"
#include "analysis/doctor/evidence/latency_stats.h"
#include "analysis/doctor/evidence/pair_stats.h"
#include "model/code/stacks.h"
#include "model/pipeline/model.h"
#include "model/waits/counted_flows.h"

/* The memory regions that a process had open when its setup first failed. */
struct mr_usage {
	uint64_t regions, bytes;
};

struct evidence {
	const struct model *model;
	/* A mask of enum evidence_kind. */
	unsigned int kinds;
	/* By endpoint.number. */
	struct ep_stats *endpoints;
	/* Both are by process.number. */
	const struct activity *activities;
	struct mr_usage *mr_usage;
	/* Of struct pair_stats. */
	struct hash_table pairs;
	/* Of struct latency_stats. */
	struct hash_table latencies;
	/* The final state of the runtimes with credits. Only the root has it. */
	struct flow *flows;
	size_t flow_count;
	/* What `flows` is made from, for evidence from counters. */
	struct counted_flows counted_flows;
	/* The latest stacks of each process. Only the root has them. */
	struct stack_list stacks;
	/* One for each thread. They hold the arrays in struct ep_stats. */
	struct arena *arenas;
	/*
	 * If this evidence covers only a part of the run, as that of a snapshot does: the counters'
	 * totals of the whole run, or NULL. Those include this part, so the two cannot be added up.
	 */
	struct evidence *whole_run;
};

static inline bool evidence_has(const struct evidence *evidence, enum evidence_kind kind)
{
	return evidence->kinds & kind;
}

static inline const struct ep_stats *ep_stats_of(const struct evidence *evidence,
						 const struct endpoint *endpoint)
{
	return &evidence->endpoints[endpoint->number];
}

/* Converts from the host's clock to the aligned clock. */
static inline int64_t aligned_time(const struct evidence *evidence, const struct host *host,
				   int64_t time)
{
	return clock_align(&evidence->model->clocks.each[host->number], time);
}

static inline const struct process *process_or_null(const struct endpoint *endpoint)
{
	return endpoint ? process_of(endpoint) : NULL;
}

static inline const char *nic_or_null(const struct endpoint *endpoint)
{
	return endpoint ? endpoint->domain->nic : NULL;
}

/* Returns evidence with nothing in it. */
struct evidence *evidence_new(const struct model *model, unsigned int kinds);

/* Frees `whole_run` too. `evidence` may be NULL. */
void evidence_free(struct evidence *evidence);

#endif /* DOCTOR_EVIDENCE_EVIDENCE_H */
