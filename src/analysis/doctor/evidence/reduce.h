/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Merges the evidence of all ranks of efa-trace-mpi. */

#ifndef DOCTOR_EVIDENCE_REDUCE_H
#define DOCTOR_EVIDENCE_REDUCE_H

#include "analysis/doctor/evidence/evidence.h"

/* Collective. Afterwards the root has the evidence of the whole job. */
void evidence_reduce(struct evidence *evidence);

#endif /* DOCTOR_EVIDENCE_REDUCE_H */
