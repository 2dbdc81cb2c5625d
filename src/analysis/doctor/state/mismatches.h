/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Picks from the collectives in which the members' calls or roots differ. */

#ifndef DOCTOR_STATE_MISMATCHES_H
#define DOCTOR_STATE_MISMATCHES_H

#include "analysis/doctor/state/rank_state.h"

/* Returns the communicator with the earliest one, since others may follow from it, or NULL. */
const struct mpi_comm *find_first_mismatch(const struct job_state *state);

/* The variant that is most likely wrong: the rarest, and of those MPI_Finalize. */
const struct collective_variant *minority_variant(const struct collective_variants *variants);

/* The most frequent of the others. */
const struct collective_variant *majority_variant(const struct collective_variants *variants);

#endif /* DOCTOR_STATE_MISMATCHES_H */
