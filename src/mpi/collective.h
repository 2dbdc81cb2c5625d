/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ranks of MPI_COMM_WORLD as a team. */

#ifndef MPI_COLLECTIVE_H
#define MPI_COLLECTIVE_H

#include "base/team.h"

/* MPI must have been initialised. An error in it ends all ranks. */
const struct team *collective_team(void);

#endif /* MPI_COLLECTIVE_H */
