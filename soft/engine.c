/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The thread that does what a NIC does while the application is not looking:
 * it takes in packets, and sends those that had to wait. Calls into the device
 * do the same work themselves, so beside a polling application it sleeps.
 */

#include "objects.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sysfs.h"

/* It never naps for less, and so leaves short waits to an application that polls. */
#define SHORTEST_NAP (100 * SOFT_US)

static struct {
	/* Of the process that has the thread. A forked child needs its own. */
	uint64_t home_id;
	uint64_t wakes_at;
	LIST_HEAD(, soft_qp) qps;
} engine;

/* Returns when there will be more to do. */
static uint64_t work(void)
{
	uint64_t next = soft_transmit_waiting();
	uint64_t earliest = soft_now() + SHORTEST_NAP;

	for (struct soft_qp *qp = LIST_FIRST(&engine.qps); qp; qp = LIST_NEXT(qp, in_process))
		soft_receive(qp);
	soft_sysfs_update();
	return next > earliest ? next : earliest;
}

static void *run(void *started)
{
	struct soft_home *home = soft.home;

	pthread_setname_np(pthread_self(), "efa-soft");
	pthread_mutex_lock(&home->life);
	sem_post(started);
	for (;;) {
		uint32_t rung = home->doorbell;
		struct timespec until;
		uint64_t next;

		soft_lock();
		next = engine.wakes_at = work();
		soft_unlock();
		until = (struct timespec){ next / SOFT_SECOND, next % SOFT_SECOND };
		syscall(SYS_futex, &home->doorbell, FUTEX_WAIT_BITSET, rung,
			next == SOFT_NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
	}
	return NULL;
}

static int start(void)
{
	static sem_t started;
	sigset_t all, before;
	pthread_t thread;
	int error;

	/* Signals are the application's. */
	sigfillset(&all);
	sem_init(&started, 0, 0);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, run, &started);
	if (!error) {
		pthread_detach(thread);
		sem_wait(&started);
		engine.home_id = soft.id;
		LIST_INIT(&engine.qps);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

int soft_engine_add(struct soft_qp *qp)
{
	int error = engine.home_id == soft.id ? 0 : start();

	if (!error)
		LIST_INSERT_HEAD(&engine.qps, qp, in_process);
	return error;
}

void soft_engine_remove(struct soft_qp *qp)
{
	LIST_REMOVE(qp, in_process);
}

void soft_engine_wake_by(uint64_t time)
{
	if (time + SHORTEST_NAP < engine.wakes_at) {
		engine.wakes_at = time;
		soft_home_ring(soft.home);
	}
}
