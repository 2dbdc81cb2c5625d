/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A job without a trace, for tests of the matcher. It has one receiver and three senders, each on a
 * host of its own. A test adds match events, runs the matcher, and looks up what became of each.
 */

#ifndef TEST_MOCK_JOB_H
#define TEST_MOCK_JOB_H

#include "model/match/event.h"

/* The senders are the endpoints from 1 on. Each endpoint's number is also its process's rank. */
#define RECEIVER 0
#define ENDPOINTS 4

#define EVENTS_MAX 2048
#define GAPS 2

struct mock_options {
	/* The trace has packets with their headers, as with `--level packets`. */
	bool has_headers;
	/* The trace has no posts, as under data path direct. */
	bool lacks_posts;
	/* The release of libfabric, such as 117. */
	unsigned int libfabric;
	/* The receiver has FI_DIRECTED_RECV. */
	bool has_directed_recv;
	bool is_open_mpi;
	/* LTTng has reported lost events. */
	bool is_lossy;
	/* NULL, or by endpoint when those events were lost, on the endpoint's own clock. */
	const struct span (*gaps)[GAPS];
	/* The endpoints are on the fabric efa-direct. */
	bool is_direct;
	/* How far a sender's clock may be from the receiver's, in ns. */
	int64_t clock_error;
};

struct mock_job {
	struct mock_options options;
	/* The matcher's input, in the order in which it was added. */
	struct match_event events[EVENTS_MAX];
	size_t event_count;
	/* Its output. The pointers to endpoints are valid until the next mock_job_run(). */
	struct message messages[EVENTS_MAX];
	struct unjoined_op unjoined[EVENTS_MAX];
	struct unreceived_msg unreceived[EVENTS_MAX];
	struct packet packets[EVENTS_MAX];
	size_t message_count, unjoined_count, unreceived_count, packet_count;
};

/* What the matcher reported about one send or receive. */
struct outcome {
	/* The number of messages and unjoined operations that name it, which must be 1. */
	unsigned int reports;
	/* NULL if it is unjoined. */
	const struct message *message;
	enum unjoined_cause cause;
};

/* Discards all earlier events and results. */
void mock_job_init(struct mock_job *mock, struct mock_options options);

/* Adds an event for RECEIVER, which the caller may go on to fill in. */
struct match_event *mock_job_add(struct mock_job *mock, enum match_kind kind, int64_t time,
				 uint32_t src);

/* Gives a new matcher all events in order of time, as the exchange does, and closes it. */
void mock_job_run(struct mock_job *mock);

/* Gives the events to pipeline/data_pairs.h in the same way, which adds to `samples`. */
void mock_job_pair_by_data(const struct mock_job *mock, struct sync_samples *samples);

/* An unjoined operation is known only by its time, so no two sends or receives may share one. */
struct outcome mock_job_outcome(const struct mock_job *mock, const struct match_event *event);

#endif /* TEST_MOCK_JOB_H */
