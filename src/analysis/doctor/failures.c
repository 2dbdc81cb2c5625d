/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What failed, and was told of: completion_error, peer_unreachable and peer_lost. */

#include "config.h"

#include <rdma/fi_errno.h>
#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"
#include "analysis/doctor/vendor.h"

static bool is_silence(const struct pair_stats *account)
{
	enum finding_kind kind = vendor_meaning(account->code)->kind;

	return kind == PEER_UNREACHABLE || kind == PEER_LOST;
}

/* libfabric still talks to a peer that has closed, and a closing queue is flushed. */
static bool matters(const struct doctor *doctor, const struct pair_stats *account)
{
	const struct rank_state *peer = subject_of(doctor, account->other);

	if (is_aftermath(account, peer))
		return false;
	if (account->kind != PAIR_PACKET_FAILED)
		return account->kind == PAIR_OP_FAILED;
	return account->code != VENDOR_FLUSHED &&
	       (account->has_work || (peer && !peer->has_left) ||
		(peer && peer->end - account->worst.time >= BRIEF_NS));
}

static void detail_failures(struct finding *finding, const struct pair_stats *account)
{
	if (finding->is_counted)
		return detail_command(finding, "dump", "--event efa:count_error");
	detail_query(finding, account->kind == PAIR_OP_FAILED ? "* FROM ops" : "* FROM packets",
		     "status > 0", account->process);
}

static void tell_reading(struct doctor *doctor, const struct pair_stats *account,
			 struct buffer *out)
{
	bool is_read = account->kind == PAIR_OP_FAILED;

	buffer_format(out, "%s of %s failed so",
		      COUNT(account->count, is_read ? "operation" : "packet"),
		      NAME(account->process));
	if (vendor_meaning(account->code)->words)
		buffer_format(out, ", with vendor code %d", account->code);
	buffer_put(out, is_read ? ". The application read the error." :
				  ". The application never read an error for that.");
}

/* A NIC that is cut off fails both ways, so the one in most failures is taken to be it. */
static void tell_of_silence(struct doctor *doctor, const struct pair_stats *account,
			    const size_t *failures)
{
	const struct vendor_error *meaning = vendor_meaning(account->code);
	const struct process *sender = account->process, *silent = account->other;
	bool is_own = !silent || failures[sender->number] > MAX(failures[silent->number], 2);
	const struct process *culprit = is_own ? sender : silent;
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){
			meaning->kind, .stage = STAGE_NETWORK, .blame = CAUSE_NETWORK,
			.is_fatal = true, .process = culprit, .nic = account->worst.nics[!is_own],
			.peer = is_own ? silent : sender, .origin = silent ? culprit : NULL,
			.time = account->worst.time, .cost = account->worst.duration ?: NO_COST,
			.interest = -account->worst.time });

	subject_of(doctor, culprit)->blame = CAUSE_NETWORK;
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s %s.", NAME(silent),
		      meaning->kind == PEER_LOST ? "stopped answering" : "never answered",
		      NAME(sender));
	tell_reading(doctor, account, &finding->evidence);
	if (failures[culprit->number] > 2)
		buffer_format(&finding->evidence, " %s is at one end of %zu such failing paths.",
			      NAME(culprit), failures[culprit->number]);
	finding->advice = meaning->advice;
	detail_failures(finding, account);
}

static void tell_of_error(struct doctor *doctor, const struct pair_stats *account)
{
	const struct vendor_error *meaning = vendor_meaning(account->code);
	const struct rank_state *peer = subject_of(doctor, account->other);
	const struct pair_event *first = &account->worst;
	bool is_truncated = first->status == FI_ETRUNC,
	     is_rebuff = meaning->kind == RNR_STORM && peer;
	bool comes = first->op_kind == OP_RECV || first->op_kind == OP_READ;
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){
			is_rebuff ? RNR_STORM : COMPLETION_ERROR,
			.symptom = meaning->words ? account->code : -first->status,
			.stage = meaning->may_be_gone && peer && peer->has_left ? STAGE_WAIT :
										  STAGE_ERROR,
			.blame = is_truncated ? CAUSE_APPLICATION : meaning->blame,
			.is_fatal = true, .process = is_rebuff ? account->other : account->process,
			.nic = first->nics[is_rebuff],
			.peer = is_rebuff ? account->process : account->other, .time = first->time,
			.cost = first->duration ?: NO_COST, .interest = -first->time });

	if (!finding)
		return;
	buffer_format(&finding->summary, "A %s of %s",
		      first->op_kind == OP_RECV	    ? "receive" :
		      first->op_kind == OP_ATOMIC   ? "remote atomic" :
		      op_kind_names[first->op_kind] ?:
						      "request",
		      NAME(account->process));
	if (peer)
		buffer_format(&finding->summary, " %s %s", comes ? "from" : "to",
			      NAME(peer->process));
	buffer_put(&finding->summary, " failed: ");
	if (meaning->words && !is_truncated)
		buffer_put(&finding->summary, meaning->words);
	else if (first->status > 0)
		buffer_put(&finding->summary, status_phrase(first->status).text);
	else
		buffer_format(&finding->summary, "vendor code %d", account->code);
	buffer_char(&finding->summary, '.');
	tell_reading(doctor, account, &finding->evidence);
	finding->advice = is_truncated ? vendor_meaning(VENDOR_TOO_SHORT)->advice : meaning->advice;
	detail_failures(finding, account);
}

/* The application was told at once, and may have gone on in another way. */
static void tell_of_refusal(struct doctor *doctor, const struct pair_stats *account)
{
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){ COMPLETION_ERROR, .symptom = account->code, .stage = STAGE_ERROR,
				   .blame = CAUSE_APPLICATION, .process = account->process,
				   .peer = account->other, .time = account->worst.time,
				   .cost = NO_COST, .interest = -account->worst.time });

	if (!finding)
		return;
	buffer_format(&finding->summary, "libfabric refused a call of %s: %s.",
		      NAME(account->process), status_phrase(account->code).text);
	buffer_format(&finding->evidence, "%s failed so; the first was a %s.",
		      COUNT(account->count, "call"),
		      op_kind_names[account->worst.op_kind] ?: "request");
	finding->advice =
		"check the call's arguments against the endpoint's capabilities and limits";
	detail_events(finding, "op_refused", "count_error");
}

/* A packet's failure is told of only where the application has read none for that peer. */
static void examine(struct doctor *doctor, struct rank_state *subject, const size_t *failures)
{
	struct hash_table read = { 0 };

	for_each(each, subject->accounts, subject->account_count) {
		const struct pair_stats *account = *each;
		uint64_t peer = account->other ? account->other->number : 0;

		if (account->kind == PAIR_REFUSED)
			tell_of_refusal(doctor, account);
		if (!matters(doctor, account))
			continue;
		if (account->kind == PAIR_OP_FAILED)
			hash_table_put(&read, peer, 0, subject);
		else if (hash_table_get(&read, peer, 0) ||
			 (hash_table_get(&read, 0, 0) && !is_silence(account)))
			continue;
		if (!subject->blame &&
		    (is_silence(account) || !has_gone_on(doctor, subject, account->latest)))
			subject->blame = vendor_meaning(account->code)->blame ?: CAUSE_APPLICATION;
		if (is_silence(account))
			tell_of_silence(doctor, account, failures);
		else
			tell_of_error(doctor, account);
	}
	hash_table_free(&read, NULL);
}

void examine_failures(struct doctor *doctor)
{
	size_t *failures = memory_zalloc(doctor->count + 1, sizeof(*failures));
	struct hash_table paths = { 0 };

	each_subject(subject, doctor) {
		for_each(each, subject->accounts, subject->account_count) {
			const struct pair_stats *account = *each;

			if (!matters(doctor, account) || !is_silence(account) || !account->other ||
			    hash_table_put(&paths, account->process->number, account->other->number,
					   subject))
				continue;
			failures[account->process->number]++;
			failures[account->other->number]++;
		}
	}
	each_subject(subject, doctor)
		examine(doctor, subject, failures);
	hash_table_free(&paths, NULL);
	free(failures);
}
