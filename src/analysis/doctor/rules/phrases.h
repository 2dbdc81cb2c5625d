/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The parts of sentences that several rules use. A phrase starts in lower case and has no full
 * stop. It is returned by value, so its `text` lasts until the end of the statement.
 */

#ifndef DOCTOR_RULES_PHRASES_H
#define DOCTOR_RULES_PHRASES_H

#include <inttypes.h>

#include "analysis/doctor/rules/rule.h"
#include "analysis/doctor/state/errors.h"
#include "analysis/doctor/state/unreceived.h"

struct phrase {
	char text[288];
};

/* A longer text is cut. */
struct phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Such as "rank 1". `process` may be NULL. */
struct phrase name_phrase(const struct rule_ctx *ctx, const struct process *process);
/* Such as "3 packets". */
struct phrase count_phrase(uint64_t count, const char *noun);
/* What libfabric's error number means. */
struct phrase status_phrase(int32_t status);
/* Such as "tag 41 (64 B)". */
struct phrase message_phrase(const struct unreceived *unreceived);
/* What the edge's owner waits for, such as "tag 42 from rank 0". */
struct phrase wait_phrase(const struct rule_ctx *ctx, const struct wait_edge *edge);
/* How a rank left, such as "exited with status 1". */
struct phrase exit_phrase(const struct rank_state *rank);
/* What a rank was doing at its end, such as "is busy with other work". */
struct phrase state_phrase(const struct rule_ctx *ctx, const struct rank_state *rank);

/* Short forms, for the arguments of buffer_format(). */
#define NAME(ctx, process) name_phrase(ctx, process).text
#define COUNT(count, noun) count_phrase(count, noun).text
#define MESSAGE(unreceived) message_phrase(unreceived).text
#define WAIT(ctx, edge) wait_phrase(ctx, edge).text
#define STATE(ctx, rank) state_phrase(ctx, rank).text
#define DURATION(ns) duration_text(ns).text

/* Appends "rank 3 waits for rank 2, which waits for rank 1", from `rank` to its chain's root. */
void put_chain(const struct rule_ctx *ctx, const struct rank_state *rank, struct buffer *out);

/* Appends two sentences: how often the error occurred, and whether the application read it. */
void put_error_count(const struct rule_ctx *ctx, const struct rank_error *error,
		     struct buffer *out);

/* The runtime whose advice applies: that in which others wait for the rank, or were delayed. */
const struct runtime *runtime_of_waiters(const struct rank_state *rank);
const struct runtime *runtime_of_delay(const struct rank_state *late,
				       const struct pair_event *delay);

/* Appends the advice for a root of a chain that has not made the call which the others wait for. */
void put_advice_on_root(const struct rank_state *root, struct buffer *out);

/* Tells the user to look at the rank's code: at its stack, or else with a debugger. */
const char *advice_to_look(const struct rank_state *rank);

/* Of a chain or a cycle, so many edges are spelt out. */
#define EDGES_SHOWN 4

#endif /* DOCTOR_RULES_PHRASES_H */
