/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What cannot be found without each kind of evidence, in words. */

#include "config.h"

#include "analysis/doctor/evidence/kinds.h"

/*
 * In the order of output. A kind has no row if every trace has it, or if the rules that need it
 * only stand in for others.
 */
static const struct {
	enum evidence_kind kind;
	const char *phrase;
} consequences[] = {
	{ EVIDENCE_MESSAGES, "unmatched messages and lateness, which counters do not show" },
	{ EVIDENCE_OPS, "waits and lateness, without efa:op_*" },
	{ EVIDENCE_PACKETS, "receivers that were not ready, and unread errors, without packets" },
	{ EVIDENCE_POLLING, "spins and absence, without efa:wait_*" },
	{ EVIDENCE_HW_COUNTERS, "retransmits, without the NICs' counters" },
	{ EVIDENCE_EXITS, "killed processes, which only `efa-trace record` notes" },
};

/* The phrase for EVIDENCE_WHOLE_RUN depends on which part of the run is missing. */
static const char *partial_run_phrase(const struct job *job)
{
	if (job->is_limited)
		return "causes between the size limit and the last moments that counters do not show";
	if (job_has_counters(job))
		return "causes from before the flight recorder's memory that counters do not show";
	return "causes from before the flight recorder's memory";
}

void evidence_kinds_list_missing(const struct job *job, unsigned int present, unsigned int wanted,
				 struct names *out)
{
	unsigned int missing = wanted & ~present;

	/* libfabric's own tracepoints lack so many kinds that one phrase stands for all of them. */
	if (job->is_upstream && !(present & EVIDENCE_SAMPLES)) {
		names_add(out, "most causes, which libfabric's own events do not show");
		return;
	}
	if (missing & EVIDENCE_WHOLE_RUN)
		names_add(out, partial_run_phrase(job));
	if (missing & EVIDENCE_PACKETS && job_shows_packets(job)) {
		names_add(out, "which receivers were not ready, which data path direct hides");
		missing &= ~EVIDENCE_PACKETS;
	}
	for_each(consequence, consequences, COUNT_OF(consequences))
		if (missing & consequence->kind)
			names_add(out, consequence->phrase);
}
