/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of sentences that several kinds of finding have in common. */

#ifndef DOCTOR_PHRASES_H
#define DOCTOR_PHRASES_H

#include "analysis/doctor/rank_state.h"

/* Each of these lasts until the end of the statement. */
struct phrase {
	char text[224];
};
struct phrase name_phrase(const struct doctor *doctor, const struct process *process);
struct phrase tag_phrase(const struct process *process, bool is_tagged, uint64_t tag);
struct phrase status_phrase(int32_t status);
struct phrase want_phrase(const struct doctor *doctor, const struct wait_edge *want);
struct phrase leaving_phrase(const struct rank_state *subject);
struct phrase state_phrase(const struct rank_state *subject);
struct phrase count_phrase(uint64_t count, const char *noun);

/* "rank 1"; "tag 42 from rank 0"; "is busy with other work"; "3 packets". */
#define NAME(process) name_phrase(doctor, process).text
#define WANT(want) want_phrase(doctor, want).text
#define STATE(subject) state_phrase(subject).text
#define COUNT(count, noun) count_phrase(count, noun).text
#define LONG(ns) duration_text(ns).text

#define ADVICE_FLOOD \
	"post the receives before the messages come, or have the sender wait for a go-ahead"
#define ADVICE_POLL "poll while computing, as with MPI_Test(), or give libfabric a progress thread"
#define ADVICE_LOOK_INSIDE "see where it is, with gdb -p or py-spy dump"

#endif /* DOCTOR_PHRASES_H */
