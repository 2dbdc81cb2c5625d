/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Builds the doctor's evidence by hand. The job runs for 10 s. Each rank has one endpoint, on a
 * host and a NIC of its own, and is busy up to the end unless a function here says otherwise.
 */

#ifndef TEST_FAKE_JOB_H
#define TEST_FAKE_JOB_H

#include "analysis/doctor/evidence/evidence.h"

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)
#define JOB_BEGIN (100 * SECOND)
#define JOB_END (110 * SECOND)

#define RANKS_MAX 8

/* The kinds of evidence of a full trace, and of a trace that has only counters. */
#define FULL_TRACE (~(unsigned int)(EVIDENCE_RECV_TIMES | EVIDENCE_SAMPLES))
#define COUNTERS_TRACE (~(unsigned int)(EVIDENCE_MESSAGES | EVIDENCE_PACKETS))

/* The arrays are by rank. A test may change any member. */
extern struct fake_job {
	struct evidence *evidence;
	struct model model;
	struct ctf_trace trace;
	struct ctf_reading reading;
	struct host hosts[RANKS_MAX];
	struct host_clock clocks[RANKS_MAX];
	/* No clock is fitted, so the error between two hosts is the sum of their `sync_error`. */
	struct host_slack slack[RANKS_MAX];
	struct process_entry known[RANKS_MAX];
	struct process *processes[RANKS_MAX];
	struct domain domains[RANKS_MAX];
	struct endpoint endpoint_storage[RANKS_MAX];
	struct endpoint *endpoints[RANKS_MAX];
	/* By process.number, which is the rank plus 1. */
	struct activity activities[RANKS_MAX + 1];
} fake;

/* Replaces the previous job with a healthy one. */
void fake_job_start(int ranks, unsigned int kinds);
void fake_job_free(void);

struct activity *fake_activity(int rank);
struct ep_stats *fake_ep_stats(int rank);

/* For the job's last `duration`, the rank only polls; or it makes no call at all. */
void fake_polls_in_vain(int rank, int64_t duration);
void fake_stops_polling(int rank, int64_t duration);

/* The rank's process ends, `age` before the job's end. */
void fake_exit(int rank, int64_t age, int signal);

/* A tagged operation of 64 bytes that was posted `age` before the end. The next call may move it.
 */
struct op *fake_pending(int rank, enum op_kind kind, int peer, uint64_t tag, int64_t age);

/* The rank has been polling for a receive from `peer` for `duration`. */
void fake_waits_for(int rank, int peer, uint64_t tag, int64_t duration);

/* A message of 64 bytes whose packet arrived `age` before the end. The next call may move it. */
struct unreceived_msg *fake_unreceived(int src, int dst, uint64_t tag, int64_t age);

/* Records the event `times` times. A `peer` of -1 is none. */
void fake_pair_events(enum pair_kind kind, int32_t code, int rank, int peer,
		      struct pair_event event, int times);

/*
 * Adds 1000 transfers, of 64 bytes unless the key has a size class. The fastest seems to take
 * `apparent_ns`. If `upper_ns` is set too, the difference is the clocks' error.
 */
void fake_transfers(int rank, int peer, struct latency_stats stats);

/* The rank's 1000 short messages to the next rank took `fastest` at best, and `mean` on average. */
void fake_latencies(int rank, int64_t fastest, int64_t mean);

/*
 * Gives the rank a reading of its MPI calls at the job's end, or adds to it. The call began `age`
 * before, and is on MPI_COMM_WORLD unless `args` has another communicator. A call that has returned
 * is also its site's latest.
 */
struct mpi_call *fake_mpi_call(int rank, enum efa_tp_mpi_role role, enum efa_tp_mpi_kind kind,
			       struct mpi_args args, int64_t age);

/* A communicator of the ranks from 0. */
struct mpi_comm *fake_comm(uint64_t id, int size);

#endif /* TEST_FAKE_JOB_H */
