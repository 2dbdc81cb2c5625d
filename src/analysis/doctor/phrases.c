/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A phrase starts in lower case, and has no full stop. */

#include "config.h"

#include "analysis/doctor/phrases.h"

#include <rdma/fi_errno.h>
#include <stdarg.h>
#include <stdio.h>

/* A larger tag is more likely to be fields of bits. */
#define DECIMAL_TAG_MAX 1000000

static __attribute__((format(printf, 1, 2))) struct phrase phrase_of(const char *format, ...)
{
	struct phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

struct phrase name_phrase(const struct doctor *doctor, const struct process *process)
{
	return phrase_of("%s", process ? process_text(doctor->job, process).text :
					 "a peer that the trace lacks");
}

struct phrase count_phrase(uint64_t count, const char *noun)
{
	return phrase_of("%" PRIu64 " %s%s", count, noun,
			 count == 1		       ? "" :
			 noun[strlen(noun) - 1] == 's' ? "es" :
							 "s");
}

/* libfabric's numbers are errno's, up to its own. */
struct phrase status_phrase(int32_t status)
{
	if (status == FI_ETRUNC)
		return phrase_of("the message was longer than the buffer");
	return status < FI_ERRNO_OFFSET ? phrase_of("%s", strerror(status)) :
					  phrase_of("libfabric's error %d", status);
}

struct phrase tag_phrase(const struct process *process, bool is_tagged, uint64_t tag)
{
	struct tag_info info = tag_info_of(process, tag);

	if (!is_tagged)
		return phrase_of("an untagged message");
	if (info.collective)
		return phrase_of("a message of %s", info.collective);
	if (info.is_mpi)
		return phrase_of(info.is_collective ? "a collective's message (tag %d)" :
						      "MPI tag %d",
				 info.mpi_tag);
	return phrase_of(tag <= DECIMAL_TAG_MAX ? "tag %" PRIu64 : "tag 0x%" PRIX64, tag);
}

static struct phrase receive_phrase(const struct op *op, const char *peer)
{
	const struct process *process = process_of(op->endpoint);
	uint64_t all = runtime_of(process)->user_tag_bits;

	if (is_mpi_acknowledgement(op))
		return phrase_of("%s to match its MPI_Ssend with tag %d", peer,
				 tag_info_of(process, op->tag).mpi_tag);
	if (op->flags & FLAG_TAGGED && (op->ignore & all) == all)
		return phrase_of("any tag from %s", peer);
	return phrase_of("%s from %s%s", tag_phrase(process, op->flags & FLAG_TAGGED, op->tag).text,
			 peer, op->flags & FLAG_PEEK ? ", by probing" : "");
}

struct phrase want_phrase(const struct doctor *doctor, const struct wait_edge *want)
{
	const struct op *op = want->op;
	const char *kind = op_kind_names[op->kind] ?: "operation";
	struct phrase peer = want->peer && !want->is_guessed ?
				     name_phrase(doctor, want->peer->process) :
			     op->kind == OP_RECV ? phrase_of("anyone") :
						   name_phrase(doctor, NULL);
	struct phrase size = { "" }, tag = { "" };

	if (want->is_spin)
		return op->kind == OP_RECV ?
			       phrase_of("libfabric to accept a receive") :
			       phrase_of("libfabric to accept its %s to %s", kind, peer.text);
	if (op->kind == OP_RECV)
		return receive_phrase(op, peer.text);
	if (op->bytes != NO_SIZE)
		size = phrase_of(" of %s", text_size(op->bytes).text);
	if (op->flags & FLAG_TAGGED)
		tag = phrase_of(" with %s", tag_phrase(want->owner->process, true, op->tag).text);
	return phrase_of("its %s%s%s %s %s", kind, size.text, tag.text,
			 op->kind == OP_READ ? "from" : "to", peer.text);
}

struct phrase leaving_phrase(const struct rank_state *subject)
{
	const struct exit_info *exit_info = &subject->process->exit;

	if (subject->has_vanished)
		return phrase_of("vanished with the rest of its host's trace");
	if (exit_info->signal)
		return phrase_of("was ended by signal %d (%s)", exit_info->signal,
				 strsignal(exit_info->signal));
	if (exit_info->has_status)
		return phrase_of("exited with status %d", exit_info->code);
	if (!exit_info->is_abrupt || subject->has_finished)
		return phrase_of(exit_info->has_ended ? "exited" : "closed its endpoints");
	return phrase_of("was killed, or crashed");
}

struct phrase state_phrase(const struct rank_state *subject)
{
	const struct activity *activity = subject->activity;
	int64_t latest = MAX(activity->last_op, activity->last_poll);

	if (subject->is_missed)
		return leaving_phrase(subject);
	if (latest == NO_TIME)
		return phrase_of("has made no call that the trace shows");
	if (subject->polling == AWAY)
		return phrase_of("has neither posted nor polled for %s",
				 LONG(subject->end - latest));
	if (subject->is_idle)
		return phrase_of("polls, but has posted nothing for %s", LONG(subject->waited));
	return subject->has_finished ? leaving_phrase(subject) :
				       phrase_of("is busy with other work");
}
