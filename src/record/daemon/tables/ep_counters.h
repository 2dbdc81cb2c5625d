/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The counts of one process, in memory that it shares with us. */

#ifndef RECORD_DAEMON_TABLES_EP_COUNTERS_H
#define RECORD_DAEMON_TABLES_EP_COUNTERS_H

#include "ipc/message.h"
#include "record/daemon/tables/pending_tables.h"
#include "record/protocol/live_stats.h"

/* As in efa:count_endpoint. */
enum ep_counters_state {
	COUNTERS_OPEN,
	COUNTERS_CLOSED,
	COUNTERS_ENDED,
	COUNTERS_OUTLIVED,
};

/* Of one endpoint or queue. */
struct ep_counters {
	struct ep_counters *next;
	struct efa_tp_counters *shared;
	enum ep_counters_state state;
	uint32_t ep;
	pid_t pid;
	/* The time of its last reading, which each snapshot repeats; or 0. */
	uint64_t retired_at;
	/* Its place in tallies.cards. */
	size_t nic_index;
	/* As of process_counters_refresh(). */
	uint64_t poll_time;
	struct efa_tp_pending_summary pending[EFA_TP_COUNTERS_KINDS];

	/* For each row, a number that changes with it, as it was when the row was last written. */
	struct {
		uint32_t sizes[EFA_TP_COUNTERS_KINDS][EFA_TP_SIZES], busy[EFA_TP_COUNTERS_KINDS];
		uint32_t errors[EFA_TP_COUNTERS_KINDS + EFA_TP_ERROR_ROWS];
		uint32_t peers[EFA_TP_COUNTERS_KINDS + EFA_TP_PEER_ROWS];
	} versions;
	/* The peers' rows take turns. */
	uint32_t next_peer;
};

struct process_counters {
	struct ep_counters *first;
	/* One for each NIC, with the totals of those that are no longer in the list. */
	struct live_stats *nic_totals;
	size_t nic_count;
	/* When the process was last seen to read a queue, in the trace's clock; or 0. */
	uint64_t poll_time;
};

/* Deals with an EFA_TP_COUNTERS. Returns a descriptor for the caller to close, or -1. */
int process_counters_add(struct process_counters *counters, const struct efa_tp_message *message,
			 pid_t pid, int rank);

/* Brings `state`, `pending` and `polled` of each up to date. */
void process_counters_refresh(struct process_counters *counters,
			      const struct pending_tables *tables);

/* How many rows of each table are in use. A process that crashes may have damaged these counts. */
static inline uint32_t ep_counters_peer_rows(const struct ep_counters *endpoint)
{
	uint32_t used = endpoint->shared->peers_used;

	return EFA_TP_COUNTERS_KINDS + (used < EFA_TP_PEER_ROWS ? used : EFA_TP_PEER_ROWS);
}

static inline uint32_t ep_counters_error_rows(const struct ep_counters *endpoint)
{
	uint32_t used = endpoint->shared->errors_used;

	return EFA_TP_COUNTERS_KINDS + (used < EFA_TP_ERROR_ROWS ? used : EFA_TP_ERROR_ROWS);
}

void ep_counters_free(struct ep_counters *endpoint);
void process_counters_free(struct process_counters *counters);

#endif /* RECORD_DAEMON_TABLES_EP_COUNTERS_H */
