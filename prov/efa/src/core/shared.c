/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Maps the memory that the recorder hands out, and makes it private in a forked child. */

#include "core/shared.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/process.h"
#include "core/recorder.h"
#include "core/setup.h"
#include "ipc/counters.h"

#define SHARED_MAX 1024
#define TALLIES_MAX 2048

/* Under the setup lock. Not on the heap, of which a forked child may lack pages. */
static struct efa_tp_pending *shared[SHARED_MAX];
static struct tally_place {
	struct efa_tp_counters *at;
	bool open;
} tallies[TALLIES_MAX];
/* Spares each forked child the pages of the two above. */
static bool is_used;

/* With `fd` -1, private zeros. With `at`, in place of what is there. */
static void *map(void *at, size_t size, int fd)
{
	void *table = mmap(
		at, size, PROT_READ | PROT_WRITE,
		(fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | (at ? MAP_FIXED : 0), fd, 0);

	if (fd >= 0)
		is_used = true;
	return table == MAP_FAILED ? NULL : table;
}

/* Under the setup lock. Returns the place that holds `table`, or NULL. */
static struct efa_tp_pending **place_of(const struct efa_tp_pending *table)
{
	for (size_t i = 0; i < SHARED_MAX; i++)
		if (shared[i] == table)
			return &shared[i];
	return NULL;
}

static struct efa_tp_pending *share(void)
{
	struct efa_tp_pending **place, *table = NULL;
	int fd = efa_tp_recorder_table();

	if (fd < 0)
		return NULL;
	efa_tp_lock();
	place = place_of(NULL);
	if (place)
		table = *place = map(NULL, sizeof(*table), fd);
	efa_tp_unlock();
	close(fd);
	return table;
}

struct efa_tp_pending *efa_tp_shared_table(void)
{
	struct efa_tp_pending *table;

	if (efa_tp_recorder_has_role(EFA_TP_JOINED_FLIGHT | EFA_TP_JOINED_COUNTED)) {
		table = share();
		if (table)
			return table;
		efa_tp_untraced("a CQ's pending operations, in snapshots and counters", ENOMEM);
	}
	return map(NULL, sizeof(*table), -1);
}

void efa_tp_shared_table_free(struct efa_tp_pending *table)
{
	struct efa_tp_pending **place;

	efa_tp_lock();
	place = place_of(table);
	if (place)
		*place = NULL;
	table->closed = true;
	munmap(table, sizeof(*table));
	efa_tp_unlock();
}

/* Under the setup lock. If this fails, the address may go to another, and is not ours again. */
static void remap_tally(struct tally_place *place, int fd)
{
	place->at = map(place->at, sizeof(*place->at), fd);
	place->open = place->at && fd >= 0;
}

/* Under the setup lock. */
static struct efa_tp_counters *map_tally(int fd)
{
	for (struct tally_place *place = tallies; place < tallies + TALLIES_MAX; place++) {
		if (!place->open) {
			remap_tally(place, fd);
			return place->at;
		}
	}
	return NULL;
}

struct efa_tp_counters *efa_tp_shared_tally(uint32_t id, const struct efa_tp_domain_info *domain)
{
	struct efa_tp_counters *tally = NULL;
	int fd;

	if (!efa_tp_recorder_has_role(EFA_TP_JOINED_COUNTED))
		return NULL;
	fd = efa_tp_recorder_tally(id, domain);
	if (fd >= 0) {
		efa_tp_lock();
		tally = map_tally(fd);
		efa_tp_unlock();
		close(fd);
	}
	if (!tally)
		efa_tp_untraced("the counters of an endpoint or a CQ", ENOMEM);
	return tally;
}

void efa_tp_shared_tally_close(struct efa_tp_counters *tally)
{
	efa_tp_lock();
	tally->closed = true;
	for (struct tally_place *place = tallies; place < tallies + TALLIES_MAX; place++)
		if (place->at == tally)
			remap_tally(place, -1);
	efa_tp_unlock();
}

/*
 * Not through mmap(), which the registration caches of libfabric and MPI hook. Their
 * hooks take locks, which a child may have inherited from a thread that it lacks.
 */
static void unshare_in_child(void *at, size_t size)
{
	syscall(SYS_mmap, at, size, (long)(PROT_READ | PROT_WRITE),
		(long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED), -1L, 0L);
}

void efa_tp_shared_forget(void)
{
	for (size_t i = 0; is_used && i < SHARED_MAX; i++) {
		if (shared[i])
			unshare_in_child(shared[i], sizeof(*shared[i]));
		shared[i] = NULL;
	}
	for (size_t i = 0; is_used && i < TALLIES_MAX; i++)
		if (tallies[i].open)
			unshare_in_child(tallies[i].at, sizeof(*tallies[i].at));
}
