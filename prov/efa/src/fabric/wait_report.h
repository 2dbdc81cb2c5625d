/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * When to report a wait that is still going on, for efa:wait_idle and efa:wait_peek.
 *
 * A process that is killed cannot report that it was waiting, so it reports that periodically while
 * it waits. The interval grows with the wait, so that a day of waiting takes only 60 events.
 */

#ifndef EFA_TP_FABRIC_WAIT_REPORT_H
#define EFA_TP_FABRIC_WAIT_REPORT_H

#include <stdint.h>

/* The time until the first report, and the shortest interval. */
#define EFA_TP_WAIT_REPORT_NS 50000000

/* Returns the ns until the next report of a wait that has lasted for `duration` ns. */
static inline uint64_t efa_tp_wait_report_interval(uint64_t duration)
{
	return duration / 4 > EFA_TP_WAIT_REPORT_NS ? duration / 4 : EFA_TP_WAIT_REPORT_NS;
}

#endif /* EFA_TP_FABRIC_WAIT_REPORT_H */
