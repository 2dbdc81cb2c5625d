/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What is known about all hosts that may send to one host, for a receive that does not name its
 * sender. They are the host itself, and those that have inserted one of its addresses.
 */

#ifndef CLOCK_SENDERS_H
#define CLOCK_SENDERS_H

#include "model/clock/clocks.h"

/* When the trace may lack their sends, on the aligned clock of the receiver. */
struct sender_gaps {
	struct span *each;
	size_t count;
};

/* With `adds_error`, each gap is widened by the clocks' error. `arena` holds the result. */
struct sender_gaps sender_gaps_find(const struct clocks *clocks, const struct host *receiver,
				    bool adds_error, struct arena *arena);

/* How far their clocks may be from the receiver's, before clocks_fit(). Each may be CLOCK_UNKNOWN.
 */
struct prior_error {
	/* By the kernels' bounds. */
	int64_t by_kernel;
	/* By the times at which addresses were inserted. It holds at `time`, and grows from there.
	 */
	int64_t by_addresses, time;
};

struct prior_error prior_error_find(const struct clocks *clocks, const struct endpoint *receiver);

/* Returns the tighter of the two bounds at `time`. */
int64_t prior_error_at(const struct prior_error *error, int64_t time);

#endif /* CLOCK_SENDERS_H */
