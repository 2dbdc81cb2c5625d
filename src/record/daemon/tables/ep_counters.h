/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The counts of one process, in memory that it shares with us. */

#ifndef RECORD_DAEMON_TABLES_EP_COUNTERS_H
#define RECORD_DAEMON_TABLES_EP_COUNTERS_H

#include "ipc/message.h"
#include "record/daemon/tables/pending_tables.h"
#include "record/protocol/live_stats.h"

/* As in efa:count_endpoint. */
enum tally_state {
	TALLY_OPEN,
	TALLY_CLOSED,
	TALLY_ENDED,
	TALLY_OUTLIVED,
};

/* Of one endpoint or queue. */
struct tally {
	struct tally *next;
	struct efa_tp_counters *shared;
	enum tally_state state;
	uint32_t ep;
	pid_t pid;
	/* The time of its last reading, which each snapshot repeats; or 0. */
	uint64_t retired_at;
	/* Its place in tallies.cards. */
	size_t card;
	/* As of tallies_look(). */
	uint64_t polled;
	struct efa_tp_pending_summary pending[EFA_TP_COUNTERS_KINDS];

	/* For each row, a number that changes with it, as it was when the row was last written. */
	struct {
		uint32_t sizes[EFA_TP_COUNTERS_KINDS][EFA_TP_SIZES], busy[EFA_TP_COUNTERS_KINDS];
		uint32_t errors[EFA_TP_COUNTERS_KINDS + EFA_TP_ERROR_ROWS];
		uint32_t peers[EFA_TP_COUNTERS_KINDS + EFA_TP_PEER_ROWS];
	} marks;
	/* The peers' rows take turns. */
	uint32_t next_peer;
};

struct tallies {
	struct tally *first;
	/* One for each NIC, with the totals of those that are no longer in the list. */
	struct figures *cards;
	size_t card_count;
	/* When the process was last seen to read a queue, in the trace's clock; or 0. */
	uint64_t polled;
};

/* Deals with an EFA_TP_COUNTERS. Returns a descriptor for the caller to close, or -1. */
int tallies_add(struct tallies *tallies, const struct efa_tp_message *message, pid_t pid, int rank);

/* Brings `state`, `pending` and `polled` of each up to date. */
void tallies_look(struct tallies *tallies, const struct tables *tables);

/* How many rows of each table are in use. A process that crashes may have damaged these counts. */
static inline uint32_t tally_peer_rows(const struct tally *tally)
{
	uint32_t used = tally->shared->peers_used;

	return EFA_TP_COUNTERS_KINDS + (used < EFA_TP_PEER_ROWS ? used : EFA_TP_PEER_ROWS);
}

static inline uint32_t tally_error_rows(const struct tally *tally)
{
	uint32_t used = tally->shared->errors_used;

	return EFA_TP_COUNTERS_KINDS + (used < EFA_TP_ERROR_ROWS ? used : EFA_TP_ERROR_ROWS);
}

void tally_free(struct tally *tally);
void tallies_free(struct tallies *tallies);

#endif /* RECORD_DAEMON_TABLES_EP_COUNTERS_H */
