/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The model has sorted each mismatch's variants, the most frequent first. */

#include "config.h"

#include "analysis/doctor/state/mismatches.h"

#include "analysis/doctor/state/positions.h"
#include "base/compare.h"

const struct mpi_comm *find_first_mismatch(const struct job_state *state)
{
	const struct mpi_comm *comm, *first = NULL;

	for (size_t at = 0; (comm = hash_table_next(&mpi_of(state)->comms, &at));)
		if (comm->mismatch && comm->mismatch->count > 1 &&
		    (!first || (COMPARE(comm->mismatch->time, first->mismatch->time) ?:
					COMPARE(comm->id, first->id)) < 0))
			first = comm;
	return first;
}

const struct collective_variant *minority_variant(const struct collective_variants *variants)
{
	const struct collective_variant *minority = &variants->each[variants->count - 1];

	for_each(variant, variants->each, variants->count)
		if (variant->rank_count == minority->rank_count &&
		    variant->site->kind == EFA_TP_MPI_FINALIZE)
			return variant;
	return minority;
}

const struct collective_variant *majority_variant(const struct collective_variants *variants)
{
	return &variants->each[minority_variant(variants) == variants->each];
}
