/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the rules for hangs in MPI calls share. */

#ifndef DOCTOR_RULES_CALL_FINDINGS_H
#define DOCTOR_RULES_CALL_FINDINGS_H

#include "analysis/doctor/rules/places.h"

/* Keeps these findings apart from those of the same kind that operations give. */
#define VARIANT_CALLS 8

/* A draft about the root of a chain of calls. Its cost is the wait of the nearest waiter. */
struct finding draft_for_root(const struct rule_ctx *ctx, const struct rank_state *root);

/* Such as "rank 0 waits in MPI_Send (main, heat.c:42) for rank 1 to receive MPI tag 7". */
void put_call_wait(const struct rule_ctx *ctx, const struct rank_state *rank, struct buffer *out);

/* Appends a sentence about the root's nearest waiter, and how many others there are. */
void put_waiters(const struct rule_ctx *ctx, const struct rank_state *root, struct buffer *out);

/* Sets the finding's place to that of the site, which may be the rank's open call. */
void finding_set_site(const struct rule_ctx *ctx, struct finding *finding,
		      const struct mpi_site *site);

#endif /* DOCTOR_RULES_CALL_FINDINGS_H */
