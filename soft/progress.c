/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The progress thread's loop, and the list of the QPs that it serves. */

#include "progress.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "direct.h"
#include "process.h"
#include "receive.h"
#include "sysfs.h"
#include "transmit.h"
#include "wakeup.h"

/* How often tx_pkts is written to sysfs. */
#define TX_PKTS_EVERY (250 * SOFT_MS)

static struct {
	/* The soft.id of the process that started the thread. A forked child needs its own. */
	uint64_t process_id;
	LIST_HEAD(, soft_qp) qps;
	/* When tx_pkts is next written. */
	uint64_t tx_pkts_due;
} progress;

/* Returns the time at which the thread should run again. */
static uint64_t make_progress(void)
{
	uint64_t next = soft_transmit_progress();
	uint64_t earliest = soft_now() + SOFT_MIN_SLEEP;
	uint64_t next_poll;

	for (struct soft_qp *qp = LIST_FIRST(&progress.qps); qp; qp = LIST_NEXT(qp, in_process))
		soft_receive_progress(qp);
	next_poll = soft_direct_progress();
	soft_sysfs_update(progress.tx_pkts_due <= earliest);
	if (progress.tx_pkts_due <= earliest)
		progress.tx_pkts_due = earliest + TX_PKTS_EVERY;
	if (next > progress.tx_pkts_due)
		next = progress.tx_pkts_due;
	if (next < earliest)
		next = earliest;
	return next < next_poll ? next : next_poll;
}

static void *thread_main(void *started)
{
	struct soft_process_shm *shm = soft.shm;

	pthread_setname_np(pthread_self(), "efa-soft");
	pthread_mutex_lock(&shm->alive_lock);
	sem_post(started);
	for (;;) {
		uint32_t doorbell = shm->doorbell;
		struct timespec until;
		uint64_t next;

		soft_lock();
		next = make_progress();
		soft_wakeup_set(next);
		soft_unlock();
		until = (struct timespec){ next / SOFT_SECOND, next % SOFT_SECOND };
		syscall(SYS_futex, &shm->doorbell, FUTEX_WAIT_BITSET, doorbell, &until, NULL,
			FUTEX_BITSET_MATCH_ANY);
	}
	return NULL;
}

static int start_thread(void)
{
	static sem_t started;
	sigset_t all, before;
	pthread_t thread;
	int error;

	/* Block all signals in the thread, so that the application's threads get them. */
	sigfillset(&all);
	sem_init(&started, 0, 0);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, thread_main, &started);
	if (!error) {
		pthread_detach(thread);
		sem_wait(&started);
		progress.process_id = soft.id;
		LIST_INIT(&progress.qps);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

int soft_progress_add_qp(struct soft_qp *qp)
{
	int error = progress.process_id == soft.id ? 0 : start_thread();

	if (!error)
		LIST_INSERT_HEAD(&progress.qps, qp, in_process);
	return error;
}

void soft_progress_remove_qp(struct soft_qp *qp)
{
	LIST_REMOVE(qp, in_process);
	soft_sysfs_update(true);
}
