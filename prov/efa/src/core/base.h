/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Macros and helpers for every file of the plug-in. core/init.h has an overview of core/. */

#ifndef EFA_TP_CORE_BASE_H
#define EFA_TP_CORE_BASE_H

#include "config.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "efa_tp.h"

#define efa_tp_container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#define efa_tp_array_size(array) (sizeof(array) / sizeof((array)[0]))

/* For hot paths: force a function inline, or keep a slow path out of line. */
#define EFA_TP_INLINE static inline __attribute__((always_inline))
#define EFA_TP_NOINLINE __attribute__((noinline))
#define efa_tp_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Relaxed atomics, for values that are only counted or compared, and publish no other data. */
#define efa_tp_load(atomic) atomic_load_explicit(atomic, memory_order_relaxed)
#define efa_tp_store(atomic, value) atomic_store_explicit(atomic, value, memory_order_relaxed)
#define efa_tp_add_fetch(atomic, n) \
	(atomic_fetch_add_explicit(atomic, n, memory_order_relaxed) + (n))

/* Hashes a pointer or a small number to `bits` bits. */
static inline uint32_t efa_tp_hash(uint64_t key, unsigned int bits)
{
	return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

#endif /* EFA_TP_CORE_BASE_H */
