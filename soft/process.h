/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a process shows its peers: that it lives, its NICs' state and its registrations. */

#ifndef SOFT_PROCESS_H
#define SOFT_PROCESS_H

#include <pthread.h>

#include "base.h"

/* Those of a NIC's hardware counters that have a meaning here. */
enum soft_hw_counter {
	SOFT_RETRANS_PKTS,
	SOFT_RETRANS_TIMEOUT_EVENTS,
	SOFT_UNRESPONSIVE_REMOTE_EVENTS,
	SOFT_RX_DROPS,
	SOFT_HW_COUNTERS,
};

/* Peers read it without a lock: it holds if `key` is the same before and after. */
struct soft_mr_entry {
	/* The index in the low 16 bits, under a generation. 0 while free. */
	_Atomic uint32_t key;
	_Atomic uint32_t pd, access;
	_Atomic uint64_t iova, addr, len;
};

struct soft_process_shm {
	/* Robust, and held by the NIC's thread for good: a peer that gets it knows we died. */
	pthread_mutex_t alive_lock;
	atomic_bool dead;

	/* A futex that wakes that thread. */
	_Alignas(64) _Atomic uint32_t doorbell;
	_Atomic uint64_t hw_counters[SOFT_MAX_NICS][SOFT_HW_COUNTERS];

	_Alignas(64) atomic_bool silent[SOFT_MAX_NICS];
	/* Only this many regions have memory behind them. */
	_Atomic uint32_t mr_count;
	struct soft_mr_entry mrs[SOFT_MAX_MR];
};

/* This process. Everything in the device that is not in shared memory is under `lock`. */
struct soft_process {
	pthread_mutex_t lock;
	/* NULL until soft_process_init(), and again in a forked child. */
	struct soft_process_shm *shm;
	/* Names the directory. An object with another ID was inherited, and is only for freeing. */
	uint64_t id;
	int shm_fd;
};

extern struct soft_process soft;

static inline void soft_lock(void)
{
	pthread_mutex_lock(&soft.lock);
}

static inline void soft_unlock(void)
{
	pthread_mutex_unlock(&soft.lock);
}

/* Under the lock. Creates the process's home if it has none. Returns 0 or an errno value. */
int soft_process_init(void);

void soft_robust_mutex_init(pthread_mutex_t *mutex);

/* Makes no system call. */
bool soft_process_is_alive(struct soft_process_shm *shm);

void soft_process_wake(struct soft_process_shm *shm);
void soft_process_count(struct soft_process_shm *shm, unsigned int nic,
			enum soft_hw_counter counter);

/* Returns where `len` bytes at `iova` are in the home's process, or 0 if the key forbids that. */
uint64_t soft_process_translate(struct soft_process_shm *shm, uint32_t key, uint32_t pd,
				uint32_t access, uint64_t iova, uint64_t len);

#endif /* SOFT_PROCESS_H */
