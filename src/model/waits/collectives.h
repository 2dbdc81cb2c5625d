/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Matches the calls of each collective across ranks, by communicator and number. A collective takes
 * a fixed amount of memory and each call a fixed time, however many members there are.
 */

#ifndef WAITS_COLLECTIVES_H
#define WAITS_COLLECTIVES_H

#include <sys/queue.h>

#include "model/mpi/state.h"

/* A process's start of a call. */
struct call_entry {
	/* NULL if there has been none. */
	const struct process *process;
	int64_t time;
	/* Its latest pause before that. The one before its first call begins at NO_TIME. */
	struct span pause;
};

struct collective {
	uint64_t comm;
	/* The number of members, or 0 if that is not known; and how many have begun it. */
	uint32_t size, entered;
	/* Of the latest member to begin it, and of its root. */
	struct call_entry last, root;
	struct collective_variants variants;
	/* How many calls that wait for it have yet to return. It is kept until there are none. */
	uint32_t holders;
	TAILQ_ENTRY(collective) unheld;
};

/* Whose calls a member's call cannot return without. */
enum dependence {
	NEEDS_ALL,
	NEEDS_ROOT,
	/* That depends on the algorithm or on the arguments. */
	NEEDS_SOME,
};

struct collectives *collectives_open(struct mpi_state *mpi);

/* Returns the collective, which is valid until collective_release(). */
struct collective *collective_hold(struct collectives *all, uint64_t comm, uint64_t number);
void collective_release(struct collectives *all, struct collective *collective);

/* Returns NULL unless it is held, or among the most recent. */
struct collective *collective_find(const struct collectives *all, uint64_t comm, uint64_t number);

/* Call this in order of time. `site` is NULL if it is not known. */
void collective_enter(struct collective *collective, const struct call_entry *entry,
		      const struct mpi_site *site, int32_t root);

static inline bool collective_is_complete(const struct collective *collective)
{
	return collective->size && collective->entered == collective->size;
}

enum dependence collective_dependence(const struct collective *collective,
				      const struct process *member);

/* By now, each communicator has its `mismatch`. */
void collectives_close(struct collectives *all);

#endif /* WAITS_COLLECTIVES_H */
