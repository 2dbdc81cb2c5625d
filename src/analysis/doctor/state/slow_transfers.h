/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the transfers of each NIC that are slow beside those of the other NICs. A busy host delays
 * some transfers, but only a slow NIC delays the fastest. Each slow transfer shows at both of its
 * NICs, and rules/slow_nic.c decides between them.
 */

#ifndef DOCTOR_STATE_SLOW_TRANSFERS_H
#define DOCTOR_STATE_SLOW_TRANSFERS_H

#include "analysis/doctor/state/rank_state.h"

/* Sets nic_stats.slow. Call it after nics_derive(). */
void slow_transfers_derive(struct job_state *state);

#endif /* DOCTOR_STATE_SLOW_TRANSFERS_H */
