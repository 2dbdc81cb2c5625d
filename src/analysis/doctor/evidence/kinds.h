/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The kinds of evidence that a trace may have. Each rule names those that it needs. */

#ifndef DOCTOR_EVIDENCE_KINDS_H
#define DOCTOR_EVIDENCE_KINDS_H

#include "model/topology/job.h"

enum evidence_kind {
	/* How the job and its recording were set up: providers, registrations and failed calls. */
	EVIDENCE_SETUP = 1 << 0,
	/* What each process was doing when the trace ended. */
	EVIDENCE_FINAL_STATE = 1 << 1,
	/* Nothing of the run is left out by a flight recorder or a size limit. */
	EVIDENCE_WHOLE_RUN = 1 << 2,
	/* The starts of operations, and so which of them were pending at the end. */
	EVIDENCE_OPS = 1 << 3,
	/* Operations and messages one by one, with the pauses between them, and not just totals. */
	EVIDENCE_MESSAGES = 1 << 4,
	/* The packets that the provider posted to the NIC, and those that it polled. */
	EVIDENCE_PACKETS = 1 << 5,
	/* Whether each process polls for completions. */
	EVIDENCE_POLLING = 1 << 6,
	/* Operations that failed, and calls that returned an error or -FI_EAGAIN. */
	EVIDENCE_ERRORS = 1 << 7,
	/* When and how each process ended. */
	EVIDENCE_EXITS = 1 << 8,
	/* The NICs' hardware counters. */
	EVIDENCE_HW_COUNTERS = 1 << 9,
	/* Each endpoint's totals of operations and bytes, for as much of the run as is known. */
	EVIDENCE_TRAFFIC = 1 << 10,
	/* Each NIC's latencies, by size of transfer. */
	EVIDENCE_LATENCIES = 1 << 11,
	/* How long each endpoint's receives took, by sender. */
	EVIDENCE_RECV_TIMES = 1 << 12,
	/* Periodic samples of each endpoint's latest call, latest poll and oldest operations. */
	EVIDENCE_SAMPLES = 1 << 13,
};

/*
 * For each kind that is `wanted` but not `present`, adds a phrase to `out` that says what the
 * doctor cannot find without that kind. Both arguments are masks of enum evidence_kind.
 */
void evidence_kinds_list_missing(const struct job *job, unsigned int present, unsigned int wanted,
				 struct names *out);

#endif /* DOCTOR_EVIDENCE_KINDS_H */
