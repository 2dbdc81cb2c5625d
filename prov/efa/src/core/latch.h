/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A lock for hot paths, whose holder needs some tens of ns unless it has lost its CPU. */

#ifndef EFA_TP_LATCH_H
#define EFA_TP_LATCH_H

#include <sched.h>

#include "core/base.h"

#define EFA_TP_SPINS_BEFORE_YIELD 1000

static inline bool efa_tp_try_latch(atomic_bool *latch)
{
	return !atomic_exchange_explicit(latch, true, memory_order_acquire);
}

static EFA_TP_OUTLINE __attribute__((unused)) void efa_tp_await_latch(atomic_bool *latch)
{
	for (unsigned int spins = 0; !efa_tp_try_latch(latch); spins++)
		if (spins > EFA_TP_SPINS_BEFORE_YIELD)
			sched_yield();
}

static inline void efa_tp_latch(atomic_bool *latch)
{
	if (efa_tp_unlikely(!efa_tp_try_latch(latch)))
		efa_tp_await_latch(latch);
}

static inline void efa_tp_unlatch(atomic_bool *latch)
{
	atomic_store_explicit(latch, false, memory_order_release);
}

#endif /* EFA_TP_LATCH_H */
