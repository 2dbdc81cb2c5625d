/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Samples the hardware counters of the NICs that the job uses, as efa:record_counter. They count
 * what no software event shows, such as retransmissions.
 */

#ifndef RECORD_DAEMON_COUNTERS_HW_COUNTERS_H
#define RECORD_DAEMON_COUNTERS_HW_COUNTERS_H

#include "record/daemon/events/emitter.h"

/* The caller fills in `emitter`, and zeroes the rest. */
struct hw_counters {
	const struct recorder_emitter *emitter;
	struct nic_hw_counters *nics;
	size_t nic_count;
	/* How many NICs the node has, used or not. 0 if that is not known. */
	unsigned int nics_in_node;
};

/* Handles an EFA_TP_NIC from process `user`. Takes the first sample if the NIC is new. */
void hw_counters_add_nic(struct hw_counters *hw_counters, const struct efa_tp_message *message,
			 pid_t user);

/* For a process that has ended: samples the NICs that it opened last, and closes their files. */
void hw_counters_release(struct hw_counters *hw_counters, pid_t user);

/* Emits tx_pkts and the counters of faults if they have changed, or with `all` every counter. */
void hw_counters_sample(struct hw_counters *hw_counters, bool all);

#endif /* RECORD_DAEMON_COUNTERS_HW_COUNTERS_H */
