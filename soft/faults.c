/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Computes the delays that the faults cause. A lost packet is only delayed, as a NIC retransmits
 * it.
 */

#include "faults.h"

#include "process.h"
#include "settings.h"

/* The delay that each loss of a packet adds. */
#define RETRANSMIT_AFTER SOFT_MS

/* splitmix64, so that the same seed gives the same sequence of faults. */
static uint64_t random_below(struct soft_nic *nic, uint64_t limit)
{
	uint64_t value = nic->faults->seed + ++nic->random_count * 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return (value ^ value >> 31) % limit;
}

uint64_t soft_faults_send_time(struct soft_nic *nic, uint32_t len)
{
	const struct soft_faults *faults = nic->faults;
	uint64_t due;

	if (!(faults->delay | faults->reorder | faults->rate | faults->loss))
		return 0;
	due = soft_now();
	if (faults->rate) {
		if (nic->busy_until > due)
			due = nic->busy_until;
		due += len * SOFT_SECOND / faults->rate;
		nic->busy_until = due;
	}
	if (faults->reorder)
		due += random_below(nic, faults->reorder);
	while (faults->loss && random_below(nic, 100) < faults->loss) {
		due += RETRANSMIT_AFTER;
		soft_process_count(soft.shm, nic->index, SOFT_RETRANS_PKTS);
	}
	return due + faults->delay;
}

void soft_faults_count_sent(struct soft_nic *nic)
{
	if (++nic->packets_sent == nic->faults->silent_after)
		soft.shm->silent[nic->index] = true;
}
