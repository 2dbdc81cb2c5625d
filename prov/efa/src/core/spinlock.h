/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A spinlock for hot paths. It is held for tens of ns, unless its holder is preempted, so a waiter
 * eventually yields. An atomic_bool that is false is an unlocked lock.
 */

#ifndef EFA_TP_CORE_SPINLOCK_H
#define EFA_TP_CORE_SPINLOCK_H

#include <sched.h>

#include "core/base.h"

#define EFA_TP_SPINS_BEFORE_YIELD 1000

static inline bool efa_tp_spin_trylock(atomic_bool *lock)
{
	return !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

static EFA_TP_NOINLINE __attribute__((unused)) void efa_tp_spin_lock_slow(atomic_bool *lock)
{
	for (unsigned int spins = 0; !efa_tp_spin_trylock(lock); spins++)
		if (spins > EFA_TP_SPINS_BEFORE_YIELD)
			sched_yield();
}

static inline void efa_tp_spin_lock(atomic_bool *lock)
{
	if (efa_tp_unlikely(!efa_tp_spin_trylock(lock)))
		efa_tp_spin_lock_slow(lock);
}

static inline void efa_tp_spin_unlock(atomic_bool *lock)
{
	atomic_store_explicit(lock, false, memory_order_release);
}

#endif /* EFA_TP_CORE_SPINLOCK_H */
