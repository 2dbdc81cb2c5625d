/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Maps the shared memory that the recorder creates, and makes it private in a forked child. */

#include "core/shared_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/recorder.h"
#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "ipc/counters.h"
#include "ipc/message.h"
#include "ipc/mpi_table.h"
#include "ipc/pending_table.h"

#define MAX_PENDING_TABLES 1024
#define MAX_COUNTERS 2048

/*
 * The shared mappings, under the setup lock. These arrays are not on the heap, since a forked child
 * may lack some of the heap's pages.
 */
static struct efa_tp_pending *pending_tables[MAX_PENDING_TABLES];
static struct efa_tp_counters_slot {
	struct efa_tp_counters *addr;
	bool in_use;
} counters_slots[MAX_COUNTERS];
/* While this is false, a forked child need not touch the pages of the two arrays. */
static bool has_shared_mappings;

/* Maps `fd`, or private zeros if `fd` is -1. A non-NULL `addr` replaces the mapping there. */
static void *map_memory(void *addr, size_t size, int fd)
{
	void *table =
		mmap(addr, size, PROT_READ | PROT_WRITE,
		     (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | (addr ? MAP_FIXED : 0),
		     fd, 0);

	if (fd >= 0)
		has_shared_mappings = true;
	return table == MAP_FAILED ? NULL : table;
}

/* Under the setup lock. Returns the slot that holds `table`, or NULL. NULL finds a free slot. */
static struct efa_tp_pending **find_pending_slot(const struct efa_tp_pending *table)
{
	for (size_t i = 0; i < MAX_PENDING_TABLES; i++)
		if (pending_tables[i] == table)
			return &pending_tables[i];
	return NULL;
}

static struct efa_tp_pending *map_shared_pending(void)
{
	struct efa_tp_pending **slot, *table = NULL;
	int fd = efa_tp_recorder_request_pending();

	if (fd < 0)
		return NULL;
	efa_tp_setup_lock();
	slot = find_pending_slot(NULL);
	if (slot)
		table = *slot = map_memory(NULL, sizeof(*table), fd);
	efa_tp_setup_unlock();
	close(fd);
	return table;
}

struct efa_tp_pending *efa_tp_shared_pending_open(void)
{
	struct efa_tp_pending *table;

	if (efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED)) {
		table = map_shared_pending();
		if (table)
			return table;
		efa_tp_setup_untraced("a CQ's pending operations, in snapshots and counters",
				      ENOMEM);
	}
	return map_memory(NULL, sizeof(*table), -1);
}

void efa_tp_shared_pending_close(struct efa_tp_pending *table)
{
	struct efa_tp_pending **slot;

	efa_tp_setup_lock();
	slot = find_pending_slot(table);
	if (slot)
		*slot = NULL;
	table->closed = true;
	munmap(table, sizeof(*table));
	efa_tp_setup_unlock();
}

/*
 * Under the setup lock. If mmap() fails, the old mapping may be gone and its address may be reused
 * elsewhere, so the slot forgets the address.
 */
static void remap_counters(struct efa_tp_counters_slot *slot, int fd)
{
	slot->addr = map_memory(slot->addr, sizeof(*slot->addr), fd);
	slot->in_use = slot->addr && fd >= 0;
}

/* Under the setup lock. */
static struct efa_tp_counters *map_counters(int fd)
{
	for (struct efa_tp_counters_slot *slot = counters_slots;
	     slot < counters_slots + MAX_COUNTERS; slot++) {
		if (!slot->in_use) {
			remap_counters(slot, fd);
			return slot->addr;
		}
	}
	return NULL;
}

struct efa_tp_counters *efa_tp_shared_counters_open(uint32_t id,
						    const struct efa_tp_domain_info *domain)
{
	struct efa_tp_counters *counters = NULL;
	int fd;

	if (!efa_tp_recorder_joined_with(EFA_TP_JOINED_COUNTED))
		return NULL;
	fd = efa_tp_recorder_request_counters(id, domain);
	if (fd >= 0) {
		efa_tp_setup_lock();
		counters = map_counters(fd);
		efa_tp_setup_unlock();
		close(fd);
	}
	if (!counters)
		efa_tp_setup_untraced("the counters of an endpoint or a CQ", ENOMEM);
	return counters;
}

void efa_tp_shared_counters_close(struct efa_tp_counters *counters)
{
	efa_tp_setup_lock();
	counters->closed = true;
	for (struct efa_tp_counters_slot *slot = counters_slots;
	     slot < counters_slots + MAX_COUNTERS; slot++)
		if (slot->addr == counters)
			remap_counters(slot, -1);
	efa_tp_setup_unlock();
}

struct efa_tp_mpi_table *efa_tp_shared_mpi_open(void)
{
	struct efa_tp_mpi_table *table;
	int fd;

	if (!efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED))
		return map_memory(NULL, sizeof(*table), -1);
	fd = efa_tp_recorder_request_mpi();
	if (fd < 0)
		return NULL;
	efa_tp_setup_lock();
	table = map_memory(NULL, sizeof(*table), fd);
	efa_tp_setup_unlock();
	close(fd);
	return table;
}

/*
 * Uses the raw system call, because the MR caches of libfabric and MPI hook mmap(). Their hooks
 * take locks, which another thread of the parent may have held at the fork.
 */
static void unshare_in_child(void *addr, size_t size)
{
	syscall(SYS_mmap, addr, size, (long)(PROT_READ | PROT_WRITE),
		(long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED), -1L, 0L);
}

void efa_tp_shared_reset_in_child(void)
{
	for (size_t i = 0; has_shared_mappings && i < MAX_PENDING_TABLES; i++) {
		if (pending_tables[i])
			unshare_in_child(pending_tables[i], sizeof(*pending_tables[i]));
		pending_tables[i] = NULL;
	}
	for (size_t i = 0; has_shared_mappings && i < MAX_COUNTERS; i++)
		if (counters_slots[i].in_use)
			unshare_in_child(counters_slots[i].addr, sizeof(*counters_slots[i].addr));
}
