/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Which events a trace was recording, by the classes in its metadata. An analysis needs this to
 * tell "it never happened" from "it was not recorded".
 */

#ifndef TOPOLOGY_ENABLED_H
#define TOPOLOGY_ENABLED_H

#include "ctf/value.h"

struct enabled_events {
	/* Any event that the model reads, ours or libfabric's own. */
	bool any;
	/* Any of our events that define endpoints, operations or packets. */
	bool ours;
	/* efa:op_send, or another start of an operation. */
	bool ops;
	/* efa:op_error */
	bool op_errors;
	/* efa:packet_send, or another post of a packet. */
	bool packet_posts;
	/* efa:packet_recv, or another arrival of a packet. */
	bool packet_arrivals;
	/* efa:wait_busy */
	bool eagain;
	/* efa:wait_gap */
	bool poll_gaps;
	/* efa:wait_idle */
	bool idle_polls;
	/* efa:count_* */
	bool counters;
	/* efa:setup_domain */
	bool domains;
	/* efa:setup_card */
	bool nics;
	/* efa:setup_region */
	bool regions;
	/* efa:setup_pin */
	bool device_mrs;
	/* efa:record_options */
	bool options;
	/* efa:record_counter */
	bool hw_counters;
	/* efa:record_limit */
	bool limit;
	/* efa:record_snapshot */
	bool snapshot;
};

/* Sets the members for the classes of one metadata file, and leaves the others as they are. */
void enabled_events_add(struct enabled_events *enabled, const struct ctf_trace_class *trace_class);

#endif /* TOPOLOGY_ENABLED_H */
