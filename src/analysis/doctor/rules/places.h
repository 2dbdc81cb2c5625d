/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Says where in its program a rank is. The phrases follow the conventions of phrases.h. */

#ifndef DOCTOR_RULES_PLACES_H
#define DOCTOR_RULES_PLACES_H

#include "analysis/doctor/rules/phrases.h"

/* The most frames of the user's code that a place has. */
#define FRAMES_SHOWN 3

struct place {
	/* The MPI function, or outside MPI the function that the user's code has called. Or NULL.
	 */
	const char *call;
	/* The innermost first. Without any of the user's code, it has the innermost frames. */
	struct code_location frames[FRAMES_SHOWN];
	size_t frame_count;
};

struct place place_of_site(const struct job_state *state, const struct mpi_site *site);

/* Has neither a call nor a frame if the trace does not show where the rank is. */
struct place place_of_rank(const struct job_state *state, const struct rank_state *rank);

/* Appends such as "MPI_Barrier (main, heat.c:42)". */
void put_place(const struct place *place, struct buffer *out);

/* Returns such as "heat.c:42", or NULL without a line. */
const char *place_site_text(const struct place *place, struct arena *arena);

/* The place of a call, as put_place() gives it. */
struct phrase site_phrase(const struct rule_ctx *ctx, const struct mpi_site *site);
/* Such as "MPI_COMM_WORLD", or "a communicator of 2 ranks from MPI_Comm_split (...)". */
struct phrase comm_phrase(const struct rule_ctx *ctx, uint64_t comm);
/* Such as "rank 1 to receive MPI tag 42". */
struct phrase call_wait_phrase(const struct rule_ctx *ctx, const struct call_edge *edge);
/* Such as "MPI tag 42", or "any tag". */
struct phrase mpi_tag_phrase(int32_t tag);

#define SITE(ctx, site) site_phrase(ctx, site).text

/* Sets the finding's `call` and `site`. */
void finding_set_place(const struct rule_ctx *ctx, struct finding *finding,
		       const struct place *place);

/* Gives each finding about stuck work that has no place yet that of its rank. A cause says so. */
void findings_add_places(const struct rule_ctx *ctx);

#endif /* DOCTOR_RULES_PLACES_H */
