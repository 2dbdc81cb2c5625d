/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Carries the evidence to a team's leader. What is kept by endpoint or by process is all with one
 * member. */

#include "config.h"

#include "analysis/doctor/evidence.h"
#include "model/sink/pack.h"

static void pack_doings(struct packer *packer, const struct job *job, struct ep_stats *doings)
{
	pack_value(packer, *doings);
	pack_array(packer, doings->open, doings->open_count);
	for_each(op, doings->open, doings->open_count)
		pack_op_pointers(packer, job, op);
	pack_array(packer, doings->peeks, doings->peek_count);
	for_each(op, doings->peeks, doings->peek_count)
		pack_op_pointers(packer, job, op);
	pack_op_pointers(packer, job, &doings->latest[0].op);
	pack_op_pointers(packer, job, &doings->latest[1].op);
}

static void pack_mail(struct packer *packer, const struct job *job, struct mail *mail)
{
	mail->unreceived_count = pack_number(packer, mail->unreceived_count);
	pack_array(packer, mail->unreceived, mail->unreceived_count);
	for_each(unreceived, mail->unreceived, mail->unreceived_count) {
		pack_endpoint(packer, job, &unreceived->src);
		pack_endpoint(packer, job, &unreceived->dst);
	}
}

static void pack_speed(struct packer *packer, void *item, void *arg)
{
	struct evidence *evidence = arg;
	struct latency_stats *speed = item;

	pack_endpoint(packer, &evidence->model->job, &speed->endpoint);
	if (is_unpacking(packer))
		speeds_add(&evidence->speeds, speed);
}

static void pack_evidence(struct packer *packer, void *arg)
{
	struct evidence *evidence = arg;
	const struct job *job = &evidence->model->job;
	struct comm_subtree branch = comm_pack_subtree(packer, job->trace->comm);

	for (size_t i = 0; i < job->endpoint_count; i++) {
		if (comm_subtree_has(branch, host_of(job->endpoints[i])->reader_rank)) {
			pack_doings(packer, job, &evidence->doings[i]);
			pack_mail(packer, job, &evidence->mail[i]);
		}
	}
	for_each(process, job->processes, job->process_count)
		if (comm_subtree_has(branch, (*process)->host->reader_rank))
			pack_value(packer, evidence->holdings[(*process)->number]);
	pair_stats_pack(packer, job, &evidence->accounts);
	pack_hash_table(packer, &evidence->speeds, sizeof(struct latency_stats), pack_speed,
			evidence);
}

void evidence_reduce(struct evidence *evidence)
{
	comm_reduce(evidence->model->job.trace->comm, evidence->arenas, pack_evidence, evidence);
}
