/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Implements efadv_query_qp_wqs(), and polls the doorbells of the QPs that it was called for. */

#include "direct.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "descriptors.h"
#include "direct_cq.h"
#include "direct_wq.h"
#include "process.h"
#include "settings.h"

/*
 * A store to a doorbell wakes nobody, so the progress thread polls. It never spins, since it would
 * compete for a CPU with an application that spins on its CQ. Between polls it sleeps for a
 * fraction of the time since the last work, within these limits.
 */
#define MIN_POLL_INTERVAL (20 * SOFT_US)
#define MAX_POLL_INTERVAL SOFT_MS
#define IDLE_TIME_PER_INTERVAL 8

/* The kernel's default slack of 50 µs would more than triple the shortest interval. */
#define TIMER_SLACK SOFT_US

/* The most send queue entries that one store to the doorbell may announce. */
#define MAX_BATCH 16
/* A ring holds at least two batches. */
#define MIN_SQ_ENTRIES (2 * MAX_BATCH)

static struct {
	/* The QPs of this process that use data path direct. */
	LIST_HEAD(, soft_qp) qps;
	/* When one of those QPs last had a new WR or a new completion. */
	uint64_t last_work;
	/* The soft.id of the process whose progress thread has set its timer slack. */
	uint64_t slack_process_id;
} direct;

/*
 * The doorbell of a receive queue is in the RX ring, which is shared memory. Give the child private
 * memory there, so that it cannot ring its parent's doorbell. This uses the system call, because
 * libfabric's hook of mmap() takes a lock that may have been held at the fork.
 */
static void after_fork_in_child(void)
{
	for (struct soft_qp *qp = LIST_FIRST(&direct.qps); qp;
	     qp = LIST_NEXT(qp, direct.in_process))
		syscall(SYS_mmap, qp->rx_ring, sizeof(*qp->rx_ring), PROT_READ | PROT_WRITE,
			MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
	LIST_INIT(&direct.qps);
}

/*
 * A NIC would have sent what was posted just before exit(). The wait for the lock is limited, since
 * a signal handler may have called exit() in a thread that holds the lock.
 */
__attribute__((destructor)) static void fetch_at_exit(void)
{
	struct timespec deadline;

	if (!soft_settings.direct)
		return;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	if (pthread_mutex_timedlock(&soft.lock, &deadline))
		return;
	for (struct soft_qp *qp = LIST_FIRST(&direct.qps); qp;
	     qp = LIST_NEXT(qp, direct.in_process))
		soft_direct_wq_fetch(qp);
	soft_unlock();
}

/*
 * Both rings are mapped for writing only, as by libefa. The device can still read them, since no
 * CPU that EFA runs on has write-only pages.
 */
static bool map_rings(struct soft_qp *qp)
{
	uint32_t sq_size =
		qp->cap.max_send_wr < MIN_SQ_ENTRIES ? MIN_SQ_ENTRIES : qp->cap.max_send_wr;
	uint32_t rq_size = qp->cap.max_recv_wr * qp->cap.max_recv_sge;

	/* With a larger ring, a 16-bit doorbell could not distinguish full from empty. */
	if (rq_size > SOFT_MAX_RQ_WR)
		rq_size = SOFT_MAX_RQ_WR;
	/* An earlier call may have failed after it mapped the send queue. */
	if (!qp->direct.sq.entries &&
	    !soft_direct_ring_map(&qp->direct.sq, sq_size, sizeof(struct soft_tx_desc), PROT_WRITE))
		return false;
	return soft_direct_ring_map(&qp->direct.rq, rq_size, sizeof(struct soft_rx_desc),
				    PROT_WRITE);
}

/* Under the lock. Returns 0 or an errno value. */
static int add_qp(struct soft_qp *qp)
{
	static bool has_fork_handler;

	if (soft_qp_inherited(qp))
		return EIO;
	if (qp->rx_ring->direct)
		return 0;
	if (!soft_cq_is_direct(soft_cq(qp->ibv.qp_base.send_cq)) ||
	    !soft_cq_is_direct(soft_cq(qp->ibv.qp_base.recv_cq)))
		return EOPNOTSUPP;
	if (!has_fork_handler)
		has_fork_handler = !pthread_atfork(NULL, NULL, after_fork_in_child);
	if (!has_fork_handler || !map_rings(qp))
		return ENOMEM;
	qp->rx_ring->direct = true;
	LIST_INSERT_HEAD(&direct.qps, qp, direct.in_process);
	soft_process_wake(soft.shm);
	return 0;
}

static void describe_wq(void *attr, uint32_t size, const struct soft_direct_ring *ring,
			_Atomic uint32_t *doorbell, uint32_t max_batch)
{
	struct soft_dv_wq_attr dv = { .buffer = ring->entries,
				      .entry_size = ring->entry_size,
				      .num_entries = ring->size,
				      .doorbell = doorbell,
				      .max_batch = max_batch };

	soft_copy_out(attr, size, &dv, sizeof(dv));
}

SOFT_EXPORT int efadv_query_qp_wqs(struct ibv_qp *ibv_qp, void *sq_attr, void *rq_attr,
				   uint32_t size)
{
	struct soft_qp *qp = soft_qp(ibv_qp);
	int error;

	if (!soft_settings.direct)
		return errno = EOPNOTSUPP;
	if (size < offsetof(struct soft_dv_wq_attr, caps))
		return errno = EINVAL;
	soft_lock();
	error = add_qp(qp);
	soft_unlock();
	if (error)
		return errno = error;
	describe_wq(sq_attr, size, &qp->direct.sq, &qp->direct.sq_doorbell, MAX_BATCH);
	describe_wq(rq_attr, size, &qp->direct.rq, &qp->rx_ring->rq_doorbell, qp->direct.rq.size);
	return 0;
}

void soft_direct_remove_qp(struct soft_qp *qp)
{
	if (!qp->rx_ring->direct)
		return;
	soft_direct_wq_fetch(qp);
	LIST_REMOVE(qp, direct.in_process);
}

/* Returns whether the QP has new WRs, or its CQs have new completions. */
static bool poll_qp(struct soft_qp *qp)
{
	struct soft_cq *send_cq = soft_cq(qp->ibv.qp_base.send_cq);
	struct soft_cq *recv_cq = soft_cq(qp->ibv.qp_base.recv_cq);
	uint32_t before = qp->direct.completions;
	bool fetched = soft_direct_wq_fetch(qp);

	soft_direct_cq_poll_doorbell(send_cq);
	soft_direct_cq_poll_doorbell(recv_cq);
	qp->direct.completions = send_cq->direct.ring.position + recv_cq->direct.ring.position;
	return fetched || qp->direct.completions != before;
}

uint64_t soft_direct_progress(void)
{
	uint64_t now, interval;
	bool worked = false;

	if (LIST_EMPTY(&direct.qps))
		return SOFT_NEVER;
	if (direct.slack_process_id != soft.id) {
		direct.slack_process_id = soft.id;
		prctl(PR_SET_TIMERSLACK, TIMER_SLACK, 0, 0, 0);
	}

	for (struct soft_qp *qp = LIST_FIRST(&direct.qps); qp;
	     qp = LIST_NEXT(qp, direct.in_process))
		worked |= poll_qp(qp);
	now = soft_now();
	if (worked)
		direct.last_work = now;
	interval = MIN_POLL_INTERVAL + (now - direct.last_work) / IDLE_TIME_PER_INTERVAL;
	return now + (interval < MAX_POLL_INTERVAL ? interval : MAX_POLL_INTERVAL);
}
