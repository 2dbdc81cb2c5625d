/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns a history of the reference into the match events that src/model/fabric would produce from
 * its trace. A change to what that directory produces belongs here too.
 */

#ifndef TEST_MOCK_REPLAY_H
#define TEST_MOCK_REPLAY_H

#include "mock_job.h"
#include "reference.h"

/* How the history was traced. The arrays are by endpoint. */
struct tracing {
	/* The receiver has FI_SOURCE, so each completion names its sender. */
	bool shows_source;
	/* All of the endpoint's events in these ranges of time are lost. */
	struct span gaps[ENDPOINTS][GAPS];
	/* What is added to a sender's times. It is within the job's clock error. */
	int64_t clock_offsets[ENDPOINTS];
};

/* Whether the endpoint's events at that time of the history are lost. */
bool tracing_loses(const struct tracing *tracing, uint32_t endpoint, int64_t time);

/* An operation's number is its index in `history`, plus 1. */
void mock_replay(struct mock_job *mock, const struct history *history,
		 const struct tracing *tracing);

#endif /* TEST_MOCK_REPLAY_H */
