/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The hardware counters of the NICs that the job uses. No software event shows what they count. */

#ifndef RECORD_DAEMON_COUNTERS_HW_COUNTERS_H
#define RECORD_DAEMON_COUNTERS_HW_COUNTERS_H

#include "record/daemon/events/emitter.h"

struct counters {
	const struct notes *notes;
	struct card *cards;
	size_t count;
	/* Used or not. 0 if that is not known. */
	unsigned int in_node;
};

/* Process `user` has opened a NIC. Takes the first sample, unless the NIC is known. */
void counters_add_card(struct counters *counters, const struct efa_tp_message *card, pid_t user);

/* That process has ended. Takes a sample of its NICs, and closes the files that it alone used. */
void counters_release(struct counters *counters, pid_t user);

/* Notes those that have changed, or `all`. */
void counters_sample(struct counters *counters, bool all);

#endif /* RECORD_DAEMON_COUNTERS_HW_COUNTERS_H */
