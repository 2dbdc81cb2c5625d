/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The hardware counters of the NICs that the job uses. No software event shows what they count. */

#ifndef RECORD_DAEMON_COUNTERS_HW_COUNTERS_H
#define RECORD_DAEMON_COUNTERS_HW_COUNTERS_H

#include "record/daemon/events/emitter.h"

struct hw_counters {
	const struct emitter *emitter;
	struct nic_hw_counters *nics;
	size_t nic_count;
	/* Used or not. 0 if that is not known. */
	unsigned int nics_in_node;
};

/* Process `user` has opened a NIC. Takes the first sample, unless the NIC is known. */
void hw_counters_add_nic(struct hw_counters *hw_counters, const struct efa_tp_message *message,
			 pid_t user);

/* That process has ended. Takes a sample of its NICs, and closes the files that it alone used. */
void hw_counters_release(struct hw_counters *hw_counters, pid_t user);

/* Notes those that have changed, or `all`. */
void hw_counters_sample(struct hw_counters *hw_counters, bool all);

#endif /* RECORD_DAEMON_COUNTERS_HW_COUNTERS_H */
