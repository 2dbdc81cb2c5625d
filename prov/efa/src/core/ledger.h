/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The identity and the running numbers of an endpoint, a queue, a counter or a
 * domain.
 */

#ifndef EFA_TP_LEDGER_H
#define EFA_TP_LEDGER_H

#include "core/pool.h"

struct efa_tp_ledger {
	struct efa_tp_pool pool;
	uint32_t id;
	/* Packets count apart, so that a session without them sees no gaps. */
	_Atomic uint32_t op_seq, packet_seq;
	_Atomic uint32_t ops, posts;
	/* Of an endpoint or a queue whose recorder keeps counters; otherwise NULL. */
	struct efa_tp_counters *_Atomic tally;
	/* Of an endpoint; otherwise NULL. */
	struct efa_tp_peeks *_Atomic peeks;
};

/* Returns a number that no other caller on this host gets, and never 0. */
uint32_t efa_tp_unique_id(void);

struct efa_tp_ledger *efa_tp_ledger_open(void);

/* Fires setup_closed, and closes its tally. */
void efa_tp_ledger_close(struct efa_tp_ledger *ledger);

/* Counts from 1, and passes over 0 when it wraps: 0 stands for "not known". */
static inline uint32_t efa_tp_next(_Atomic uint32_t *counter)
{
	uint32_t value = efa_tp_add(counter, 1);

	return value ? value : efa_tp_add(counter, 1);
}

/* Fires a hot event, after filling in its `ep` and `seq`. */
#define EFA_TP_NUMBERED(name, event, ledger, counter)                     \
	do {                                                              \
		if (efa_tracepoint_enabled(name)) {                       \
			(event)->ep = (ledger)->id;                       \
			(event)->seq = efa_tp_add(&(ledger)->counter, 1); \
			efa_tracepoint(name, event);                      \
		}                                                         \
	} while (0)

#define efa_tp_op_event(name, event, ledger) EFA_TP_NUMBERED(name, event, ledger, op_seq)
#define efa_tp_packet_event(name, event, ledger) EFA_TP_NUMBERED(name, event, ledger, packet_seq)

#endif /* EFA_TP_LEDGER_H */
