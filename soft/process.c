/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates this process's shared memory, and accesses that of any process. */

#include "process.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"
#include "settings.h"
#include "warn.h"

struct soft_process soft = { .lock = PTHREAD_MUTEX_INITIALIZER };

void soft_robust_mutex_init(pthread_mutex_t *mutex)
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
	if (soft.shm) {
		/* libfabric's hook of munmap() takes a lock that may have been held at the fork. */
		syscall(SYS_munmap, soft.shm, sizeof(*soft.shm));
		close(soft.shm_fd);
	}
	soft.shm = NULL;
	soft.id = 0;
	soft_unlock();
}

/* Only unlinks the files, since a later destructor may still use the device. */
__attribute__((destructor)) static void remove_files(void)
{
	if (!soft.shm)
		return;
	soft_directory_remove(soft.id);
	soft_directories_reclaim(soft.id);
}

/* With posix_fallocate(), a full /dev/shm is an error here, and not a SIGBUS later. */
static int map_shm(void)
{
	int error = posix_fallocate(soft.shm_fd, 0, offsetof(struct soft_process_shm, mrs));
	struct soft_process_shm *shm;

	if (error)
		return error;
	if (ftruncate(soft.shm_fd, sizeof(*shm)))
		return errno;
	shm = mmap(NULL, sizeof(*shm), PROT_READ | PROT_WRITE, MAP_SHARED, soft.shm_fd, 0);
	if (shm == MAP_FAILED)
		return errno;
	soft_robust_mutex_init(&shm->alive_lock);
	for (unsigned int nic = 0; nic < soft_settings.nic_count; nic++)
		shm->silent[nic] = !soft_settings.faults[nic].silent_after;
	soft.shm = shm;
	return 0;
}

int soft_process_init(void)
{
	static bool has_fork_handlers;
	int error;

	if (soft.shm)
		return 0;
	if (!has_fork_handlers)
		has_fork_handlers = !pthread_atfork(soft_lock, soft_unlock, after_fork_in_child);
	soft_directories_reclaim(0);
	soft.shm_fd = soft_directory_create(&soft.id);
	error = soft.shm_fd < 0 ? errno : map_shm();
	if (!error)
		return 0;
	soft_warn("cannot create its files in /dev/shm: %s", strerror(error));
	soft_directory_remove(soft.id);
	if (soft.shm_fd >= 0)
		close(soft.shm_fd);
	return error;
}

bool soft_process_is_alive(struct soft_process_shm *shm)
{
	int error;

	if (shm == soft.shm)
		return true;
	error = pthread_mutex_trylock(&shm->alive_lock);
	if (error != EBUSY)
		shm->dead = true;
	if (error == EOWNERDEAD)
		pthread_mutex_consistent(&shm->alive_lock);
	if (!error || error == EOWNERDEAD)
		pthread_mutex_unlock(&shm->alive_lock);
	return !shm->dead;
}

void soft_process_wake(struct soft_process_shm *shm)
{
	shm->doorbell++;
	syscall(SYS_futex, &shm->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void soft_process_count(struct soft_process_shm *shm, unsigned int nic,
			enum soft_hw_counter counter)
{
	if (counter == SOFT_RETRANS_PKTS)
		soft_process_count_tx(shm, nic, 0);
	shm->hw_counters[nic][counter]++;
	soft_process_wake(shm);
}

uint64_t soft_process_translate(struct soft_process_shm *shm, uint32_t key, uint32_t pd,
				uint32_t access, uint64_t iova, uint64_t len)
{
	struct soft_mr_entry *entry = &shm->mrs[key % SOFT_MAX_MR];
	uint64_t offset, size, addr;
	bool allowed;

	if (!key || key % SOFT_MAX_MR >= shm->mr_count || entry->key != key)
		return 0;
	offset = iova - entry->iova;
	size = entry->len;
	addr = entry->addr;
	allowed = entry->pd == pd && (entry->access & access) == access && offset <= size &&
		  len <= size - offset;
	return allowed && entry->key == key ? addr + offset : 0;
}
