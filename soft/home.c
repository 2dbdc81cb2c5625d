/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates this process's home, and reads that of any process. */

#include "home.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"

struct soft_process soft = { .lock = PTHREAD_MUTEX_INITIALIZER };

void soft_robust_init(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attr);
	pthread_mutexattr_destroy(&attr);
}

static void after_fork_in_child(void)
{
	if (soft.home) {
		/* libfabric's hook of munmap() takes a lock that may have come to us held. */
		syscall(SYS_munmap, soft.home, sizeof(*soft.home));
		close(soft.home_fd);
	}
	soft.home = NULL;
	soft.id = 0;
	soft_unlock();
}

/* Only the names go: libraries that end after us may still use the device. */
__attribute__((destructor)) static void leave(void)
{
	if (!soft.home)
		return;
	soft_directory_remove(soft.id);
	soft_directories_reclaim(soft.id);
}

/* Allocating first turns a full /dev/shm into an error here, and not into SIGBUS later. */
static int map_home(void)
{
	int error = posix_fallocate(soft.home_fd, 0, offsetof(struct soft_home, regions));
	struct soft_home *home;

	if (error)
		return error;
	if (ftruncate(soft.home_fd, sizeof(*home)))
		return errno;
	home = mmap(NULL, sizeof(*home), PROT_READ | PROT_WRITE, MAP_SHARED, soft.home_fd, 0);
	if (home == MAP_FAILED)
		return errno;
	soft_robust_init(&home->life);
	for (unsigned int card = 0; card < soft_settings.cards; card++)
		home->silent[card] = !soft_settings.faults[card].silent_after;
	soft.home = home;
	return 0;
}

int soft_attach(void)
{
	static bool watching_forks;
	int error;

	if (soft.home)
		return 0;
	if (!watching_forks)
		watching_forks = !pthread_atfork(soft_lock, soft_unlock, after_fork_in_child);
	soft_directories_reclaim(0);
	soft.home_fd = soft_directory_create(&soft.id);
	error = soft.home_fd < 0 ? errno : map_home();
	if (!error)
		return 0;
	soft_complain("cannot create its files in /dev/shm: %s", strerror(error));
	soft_directory_remove(soft.id);
	if (soft.home_fd >= 0)
		close(soft.home_fd);
	return error;
}

bool soft_home_alive(struct soft_home *home)
{
	int error;

	if (home == soft.home)
		return true;
	error = pthread_mutex_trylock(&home->life);
	if (error != EBUSY)
		home->dead = true;
	if (error == EOWNERDEAD)
		pthread_mutex_consistent(&home->life);
	if (!error || error == EOWNERDEAD)
		pthread_mutex_unlock(&home->life);
	return !home->dead;
}

void soft_home_ring(struct soft_home *home)
{
	home->doorbell++;
	syscall(SYS_futex, &home->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void soft_home_count(struct soft_home *home, unsigned int card, enum soft_counter counter)
{
	home->counters[card][counter]++;
	soft_home_ring(home);
}

uint64_t soft_home_translate(struct soft_home *home, uint32_t key, uint32_t pd, uint32_t access,
			     uint64_t iova, uint64_t len)
{
	struct soft_region *region = &home->regions[key % SOFT_MAX_MR];
	uint64_t offset, size, addr;
	bool allowed;

	if (!key || key % SOFT_MAX_MR >= home->region_count || region->key != key)
		return 0;
	offset = iova - region->iova;
	size = region->len;
	addr = region->addr;
	allowed = region->pd == pd && (region->access & access) == access && offset <= size &&
		  len <= size - offset;
	return allowed && region->key == key ? addr + offset : 0;
}
