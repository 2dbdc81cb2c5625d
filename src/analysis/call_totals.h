/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The totals of a job's MPI calls, by function or by place in the program, with their waiting. */

#ifndef ANALYSIS_CALL_TOTALS_H
#define ANALYSIS_CALL_TOTALS_H

#include "model/code/locations.h"
#include "model/pipeline/model.h"

enum call_grouping {
	CALLS_BY_SITE,
	CALLS_BY_CALL,
};

/* Sums over all ranks. */
struct call_total {
	const char *call;
	/* NULL for CALLS_BY_CALL. */
	const struct code_location *location;
	/* `bytes` may be NO_SIZE. */
	uint64_t ranks, count, bytes, sum_ns;
	/* The part of `sum_ns` before the other side had done its part, or NO_TIME. */
	int64_t wait_ns;
	/* The process that caused the most of that, or NULL; and how much. */
	const struct process *cause;
	int64_t caused_ns;
	/* The latest process that was added, and how many totals there were before this one. */
	const struct process *last_process;
	size_t index;
};

/* Only the root of efa-trace-mpi has all of the job's. */
struct call_totals {
	const struct model *model;
	enum call_grouping by;
	/* Of struct call_total, by the call's name and a hash of the location. */
	struct hash_table each;
	/* The same items, by the address of each struct mpi_site. */
	struct hash_table by_site;
	/* The waiting that a process caused, as an int64_t, by the addresses of a total and of it.
	 */
	struct hash_table caused;
	bool has_waits;
	/* Some process had not ended when its totals were last read. */
	bool is_partial;
	struct arena arena;
};

/* Collective. Returns the sink that adds the waiting, or false if there is none to add. */
bool call_totals_open(struct call_totals *totals, const struct model *model, enum call_grouping by,
		      struct sink_list *sink);

/* Returns a NULL-terminated array, with the most time first. The caller frees it. */
struct call_total **call_totals_sorted(const struct call_totals *totals);

void call_totals_free(struct call_totals *totals);

/* Returns where the user's code makes the call. `site` may be NULL. Never returns NULL. */
const struct code_location *site_location(const struct model *model, const struct mpi_site *site);

#endif /* ANALYSIS_CALL_TOTALS_H */
