/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* open_batch: FI_MORE lets the provider hold a request until one without it follows. */

#include "config.h"

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

/* Whether its receiver's side shows that it never left. Returns false where that is not known. */
static bool is_seen_held(const struct doctor *doctor, const struct op *op, bool *has_gone)
{
	const struct rank_state *sender = subject_at(doctor, op->endpoint);
	const struct mail *mail;

	for_each(account, sender->accounts, sender->account_count)
		if ((*account)->kind == PAIR_HELD && (*account)->highest_mark == op->number)
			return true;
	if (doctor->is_counted || op->kind != OP_SEND || !op->peer ||
	    op->peer->number == PEER_UNSPEC)
		return false;
	mail = &doctor->evidence.mail[op->peer->number];
	for_each(unreceived, mail->unreceived, mail->unreceived_count) {
		if (unreceived->src != op->endpoint || unreceived->send_op != op->number)
			continue;
		*has_gone = unreceived->packet_posted != NO_TIME ||
			    unreceived->packet_arrived != NO_TIME;
		return !*has_gone && op->endpoint->has_packets &&
		       !may_use_shm(op->endpoint, op->peer);
	}
	/* Messages that may overtake each other stay unjoined, and are no leftovers. */
	*has_gone = !doctor->job->is_lossy && !op->endpoint->is_unordered;
	return false;
}

static void examine(struct doctor *doctor, struct rank_state *subject, const struct op *op)
{
	const struct rank_state *peer = subject_at(doctor, op->peer);
	bool has_gone = false, is_held = is_seen_held(doctor, op, &has_gone);
	bool is_awaited =
		(subject->is_idle && !(op->flags & FLAG_SILENT)) || (peer && peer->is_idle);
	int64_t cost = MAX(subject->end, peer ? peer->end : 0) - op->begin;
	struct finding *finding;

	/* A long send, and any receive, has better reasons to be pending. */
	if (has_gone || !is_awaited || cost < doctor->stuck ||
	    (!is_held && !op->endpoint->is_direct &&
	     (op->kind == OP_RECV || (op->kind == OP_SEND && op->bytes > LONG_MESSAGE))))
		return;
	subject->blame = subject->blame ?: CAUSE_APPLICATION;
	finding = finding_add(
		doctor,
		&(struct finding){ OPEN_BATCH, .stage = STAGE_BATCH, .blame = CAUSE_APPLICATION,
				   .is_fatal = true, .is_inferred = !is_held,
				   .process = subject->process, .peer = peer ? peer->process : NULL,
				   .origin = subject->process, .nic = op->endpoint->domain->nic,
				   .time = op->begin, .cost = cost });
	if (!finding)
		return;
	buffer_format(&finding->summary,
		      "The last post of %s had FI_MORE, and nothing has followed for %s.",
		      NAME(subject->process), LONG(cost));
	buffer_put(&finding->evidence, "It was a ");
	describe_op(doctor->job, op, &finding->evidence);
	buffer_put(&finding->evidence,
		   is_held ? ". No packet of it has gone to the NIC." : ". It has not completed.");
	finding->advice = "post the last operation of each batch without FI_MORE";
	if (finding->is_counted)
		return detail_pending(finding, subject->process);
	detail_query(finding, "* FROM ops", "flags & 4", subject->process);
}

void examine_batches(struct doctor *doctor)
{
	each_subject(subject, doctor)
		for_each(endpoint, subject->endpoints, subject->endpoint_count)
			for_each(post, doctor->evidence.doings[(*endpoint)->number].latest, 2)
				if (post->is_open)
					examine(doctor, subject, &post->op);
}
