/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A balance needs the trace from the start of the job. The usual lead does not, but needs gaps. */

#include "config.h"

#include "model/waits/progress.h"

void balance_add(struct balance *balance, bool is_sent)
{
	balance->lead += is_sent ? 1 : -1;
	balance->transfers++;
	balance->was_behind |= balance->lead < 0;
	if (!balance->lead)
		balance->balanced_transfers = balance->transfers;
}

bool balance_is_ahead(const struct balance *balance)
{
	return balance->lead > 0 && balance->balanced_transfers >= balance->transfers / 2 + 1;
}

bool balance_is_due(const struct balance *balance)
{
	return balance->transfers && !balance->lead && !balance->was_behind;
}

static void vote_for_lead(struct progress *progress)
{
	progress->gaps++;
	if (!progress->votes)
		progress->usual_lead = progress->balance.lead;
	if (progress->balance.lead == progress->usual_lead)
		progress->votes++;
	else
		progress->votes--;
}

void progress_add(struct progress *progress, const struct process *peer, bool is_sent, int64_t time)
{
	const struct process **only = &progress->only_peers[is_sent];

	if (progress->last_transfer == NO_TIME || time - progress->last_transfer >= STEP_GAP_NS) {
		progress->resumed_at = time;
		vote_for_lead(progress);
	}
	progress->last_transfer = time;
	balance_add(&progress->balance, is_sent);
	progress->has_other_peers |= !peer || (*only && *only != peer);
	*only = peer;
}

/* A lead that differs from one step to the next, as the root's of a broadcast does, is no norm. */
bool progress_is_ahead(const struct progress *progress)
{
	return !progress->has_other_peers && progress->votes >= MIN(progress->gaps, 2) &&
	       progress->balance.lead > progress->usual_lead;
}
