/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Pairs events that different ranks of efa-trace-mpi read. */

#ifndef ANALYSIS_PAIRING_EXCHANGE_H
#define ANALYSIS_PAIRING_EXCHANGE_H

#include "analysis/pairing.h"

/* Collective. Sends each event to the rank that its key hashes to, which adds it to its pairing. */
void pairing_exchange_run(struct pairing *pairing, struct ctf_reading *reading);

#endif /* ANALYSIS_PAIRING_EXCHANGE_H */
