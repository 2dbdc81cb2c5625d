/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What is kept by endpoint or by process comes from the one rank that reads its host. */

#include "config.h"

#include "analysis/doctor/evidence/reduce.h"

#include "model/sink/pack.h"

static void pack_ep_stats(struct packer *packer, const struct job *job, struct ep_stats *stats)
{
	pack_value(packer, *stats);
	pack_array(packer, stats->pending, stats->pending_count);
	for_each(op, stats->pending, stats->pending_count)
		pack_op_pointers(packer, job, op);
	pack_array(packer, stats->peeks, stats->peek_count);
	for_each(op, stats->peeks, stats->peek_count)
		pack_op_pointers(packer, job, op);
	for_each(post, stats->last_posts, COUNT_OF(stats->last_posts))
		pack_op_pointers(packer, job, &post->op);
	pack_array(packer, stats->unreceived, stats->unreceived_count);
	for_each(msg, stats->unreceived, stats->unreceived_count) {
		pack_endpoint(packer, job, &msg->src);
		pack_endpoint(packer, job, &msg->dst);
	}
}

static void pack_evidence(struct packer *packer, void *arg)
{
	struct evidence *evidence = arg;
	const struct job *job = &evidence->model->job;
	struct comm_subtree subtree = comm_pack_subtree(packer, job->trace->comm);

	for (size_t i = 0; i < job->endpoint_count; i++)
		if (comm_subtree_has(subtree, host_of(job->endpoints[i])->reader_rank))
			pack_ep_stats(packer, job, &evidence->endpoints[i]);
	for_each(process, job->processes, job->process_count)
		if (comm_subtree_has(subtree, (*process)->host->reader_rank))
			pack_value(packer, evidence->mr_usage[(*process)->number]);
	pair_stats_pack(packer, job, &evidence->pairs);
	counted_flows_pack(packer, job, &evidence->counted_flows);
	latency_stats_pack(packer, &evidence->latencies);
}

void evidence_reduce(struct evidence *evidence)
{
	comm_reduce(evidence->model->job.trace->comm, evidence->arenas, pack_evidence, evidence);
}
