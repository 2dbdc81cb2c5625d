/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state of this process, and the shared memory in which its peers see whether it is alive, its
 * NICs' state and its memory registrations.
 */

#ifndef SOFT_PROCESS_H
#define SOFT_PROCESS_H

#include <pthread.h>

#include "base.h"

/* The hardware counters that the software device supports. */
enum soft_hw_counter {
	SOFT_RETRANS_PKTS,
	SOFT_RETRANS_TIMEOUT_EVENTS,
	SOFT_UNRESPONSIVE_REMOTE_EVENTS,
	SOFT_RX_DROPS,
	/* It must be last: see soft_sysfs_update(). */
	SOFT_TX_PKTS,
	SOFT_HW_COUNTERS,
};

/*
 * A registration. Peers read it without a lock: it is valid if `key` is the same before and after.
 */
struct soft_mr_entry {
	/*
	 * The lkey and rkey: the entry's index in the low 16 bits, and a generation above. 0 if
	 * free.
	 */
	_Atomic uint32_t key;
	_Atomic uint32_t pd, access;
	_Atomic uint64_t iova, addr, len;
};

struct soft_process_shm {
	/*
	 * A robust mutex that the progress thread holds forever. If a peer can take it, the process
	 * has died.
	 */
	pthread_mutex_t alive_lock;
	/* Set by the first peer that takes `alive_lock`, for the others. */
	atomic_bool dead;

	/* A futex on which the progress thread sleeps. */
	_Alignas(64) _Atomic uint32_t doorbell;
	_Atomic uint64_t hw_counters[SOFT_MAX_NICS][SOFT_HW_COUNTERS];

	/* For each NIC: a fault has made it stop sending and answering. */
	_Alignas(64) atomic_bool silent[SOFT_MAX_NICS];
	/* Only this many entries of `mrs` are backed by the file. */
	_Atomic uint32_t mr_count;
	struct soft_mr_entry mrs[SOFT_MAX_MR];
};

/* This process. */
struct soft_process {
	/* The process lock. It protects all of the device's state that is not in shared memory. */
	pthread_mutex_t lock;
	/* NULL until soft_process_init(), and again in a forked child. */
	struct soft_process_shm *shm;
	/*
	 * A random ID that names the process's directory. Objects keep it as `process_id`. One with
	 * another ID was inherited through fork(), and can only be destroyed.
	 */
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

/* Under the lock. Creates the process's files unless it has them. Returns 0 or an errno value. */
int soft_process_init(void);

/* Initializes a robust mutex that processes share. */
void soft_robust_mutex_init(pthread_mutex_t *mutex);

/* Returns whether the owner of `shm` is still running, without a system call. */
bool soft_process_is_alive(struct soft_process_shm *shm);

/* Wakes the progress thread of the owner of `shm`. */
void soft_process_wake(struct soft_process_shm *shm);

/* Increments a hardware counter, and wakes the owner's progress thread to update sysfs. */
void soft_process_count(struct soft_process_shm *shm, unsigned int nic,
			enum soft_hw_counter counter);

/* Adds the packets that carry `len` bytes to tx_pkts. Wakes no thread, which would be too slow. */
static inline void soft_process_count_tx(struct soft_process_shm *shm, unsigned int nic,
					 uint32_t len)
{
	shm->hw_counters[nic][SOFT_TX_PKTS] += len ? (len - 1) / SOFT_MAX_MESSAGE + 1 : 1;
}

/*
 * Returns the address, in the owner of `shm`, of the `len` bytes at `iova`. Returns 0 unless `key`
 * belongs to `pd`, and allows `access` to all of them.
 */
uint64_t soft_process_translate(struct soft_process_shm *shm, uint32_t key, uint32_t pd,
				uint32_t access, uint64_t iova, uint64_t len);

#endif /* SOFT_PROCESS_H */
