/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Applies a NIC's faults to the packets that it sends. */

#include "objects.h"

/* What each loss of a packet costs. */
#define RETRANSMIT_AFTER SOFT_MS

/* splitmix64: the same seed gives the same run of faults. */
static uint64_t draw(struct soft_card *card, uint64_t below)
{
	uint64_t value = card->faults->seed + ++card->draws * 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return (value ^ value >> 31) % below;
}

uint64_t soft_faults_due(struct soft_card *card, uint32_t len)
{
	const struct soft_faults *faults = card->faults;
	uint64_t due;

	if (!(faults->delay | faults->reorder | faults->rate | faults->loss))
		return 0;
	due = soft_now();
	if (faults->rate) {
		if (card->busy_until > due)
			due = card->busy_until;
		due += len * SOFT_SECOND / faults->rate;
		card->busy_until = due;
	}
	if (faults->reorder)
		due += draw(card, faults->reorder);
	while (faults->loss && draw(card, 100) < faults->loss) {
		due += RETRANSMIT_AFTER;
		soft_home_count(soft.home, card->index, SOFT_RETRANS_PKTS);
	}
	return due + faults->delay;
}

void soft_faults_sent(struct soft_card *card)
{
	if (++card->packets_sent == card->faults->silent_after)
		soft.home->silent[card->index] = true;
}
