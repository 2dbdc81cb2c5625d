/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The counters of a traced process's endpoints, in memory that it shares with the recorder. The
 * process writes them and the recorder only reads. ipc/counters.h has the layout.
 */

#ifndef RECORD_DAEMON_TABLES_EP_COUNTERS_H
#define RECORD_DAEMON_TABLES_EP_COUNTERS_H

#include "ipc/message.h"
#include "record/daemon/tables/pending_tables.h"
#include "record/protocol/live_stats.h"

/* The values of `state` in efa:count_endpoint. */
enum ep_counters_state {
	COUNTERS_OPEN,
	COUNTERS_CLOSED,
	/* The process ended with the endpoint open. */
	COUNTERS_ENDED,
	/* The recording ended with the endpoint open. */
	COUNTERS_OUTLIVED,
};

/* The counters of one endpoint; or of one CQ, for completions that have no known endpoint. */
struct ep_counters {
	struct ep_counters *next;
	struct efa_tp_counters *shared;
	enum ep_counters_state state;
	/* The ID of the endpoint or CQ in the trace. */
	uint32_t ep;
	pid_t pid;
	/* The time of the final sample, which each snapshot repeats; or 0 before that sample. */
	uint64_t retired_at;
	/* The index of its NIC in `nic_totals` of struct process_counters. */
	size_t nic_index;
	/* A copy of the process's `poll_time`, as of process_counters_refresh(). */
	uint64_t poll_time;
	/* The pending operations by kind, as of process_counters_refresh(). */
	struct efa_tp_pending_summary pending[EFA_TP_COUNTERS_KINDS];

	/* The version of each row when it was last written. Owned by events/count_events.c. */
	struct {
		uint32_t sizes[EFA_TP_COUNTERS_KINDS][EFA_TP_SIZES], busy[EFA_TP_COUNTERS_KINDS];
		uint32_t errors[EFA_TP_COUNTERS_KINDS + EFA_TP_ERROR_ROWS];
		uint32_t peers[EFA_TP_COUNTERS_KINDS + EFA_TP_PEER_ROWS];
	} versions;
	/* The peer row at which the next sample starts. Owned by events/count_events.c. */
	uint32_t next_peer;
};

/* The counters of all endpoints of one process. */
struct process_counters {
	struct ep_counters *first;
	/* For each NIC, the totals of the endpoints that are no longer in the list. */
	struct live_stats *nic_totals;
	size_t nic_count;
	/* When the process was last seen to read a CQ, in the trace's clock; or 0. */
	uint64_t poll_time;
};

/*
 * Handles an EFA_TP_COUNTERS. Returns the new memory's descriptor, for the caller to close, or -1.
 */
int process_counters_add(struct process_counters *counters, const struct efa_tp_message *message,
			 pid_t pid, int rank);

/* Brings `state`, `pending` and `poll_time` of each endpoint up to date. */
void process_counters_refresh(struct process_counters *counters,
			      const struct pending_tables *tables);

/* These two return how many rows are in use. They clamp a count that a crash may have damaged. */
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
