/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Carries the evidence to a team's leader. What is kept by endpoint or by process is all with one
 * member. */

#include "config.h"

#include "analysis/doctor/evidence.h"
#include "model/carry.h"

static void carry_doings(struct wire *wire, const struct job *job, struct doings *doings)
{
	wire_copy(wire, *doings);
	wire_array(wire, doings->open, doings->open_count);
	for_each(op, doings->open, doings->open_count)
		carry_within_op(wire, job, op);
	wire_array(wire, doings->peeks, doings->peek_count);
	for_each(op, doings->peeks, doings->peek_count)
		carry_within_op(wire, job, op);
	carry_within_op(wire, job, &doings->latest[0].op);
	carry_within_op(wire, job, &doings->latest[1].op);
}

static void carry_mail(struct wire *wire, const struct job *job, struct mail *mail)
{
	mail->leftover_count = wire_number(wire, mail->leftover_count);
	wire_array(wire, mail->leftovers, mail->leftover_count);
	for_each(leftover, mail->leftovers, mail->leftover_count) {
		carry_endpoint(wire, job, &leftover->from);
		carry_endpoint(wire, job, &leftover->to);
	}
}

static void carry_speed(struct wire *wire, void *item, void *arg)
{
	struct evidence *evidence = arg;
	struct speed *speed = item;

	carry_endpoint(wire, &evidence->model->job, &speed->endpoint);
	if (wire_reads(wire))
		speeds_add(&evidence->speeds, speed);
}

static void carry_evidence(struct wire *wire, void *arg)
{
	struct evidence *evidence = arg;
	const struct job *job = &evidence->model->job;
	struct team_branch branch = team_carry_branch(wire, job->trace->team);

	for (size_t i = 0; i < job->endpoint_count; i++) {
		if (team_branch_has(branch, host_of(job->endpoints[i])->reader)) {
			carry_doings(wire, job, &evidence->doings[i]);
			carry_mail(wire, job, &evidence->mail[i]);
		}
	}
	for_each(process, job->processes, job->process_count)
		if (team_branch_has(branch, (*process)->host->reader))
			wire_copy(wire, evidence->holdings[(*process)->number]);
	accounts_carry(wire, job, &evidence->accounts);
	wire_index(wire, &evidence->speeds, sizeof(struct speed), carry_speed, evidence);
}

void evidence_reduce(struct evidence *evidence)
{
	team_reduce(evidence->model->job.trace->team, evidence->arenas, carry_evidence, evidence);
}
