/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds the job's overview to the page: the findings, the latencies and what the trace lacks. */

#ifndef VIEW_OVERVIEW_H
#define VIEW_OVERVIEW_H

#include "analysis/report.h"
#include "analysis/totals.h"
#include "view/page_data.h"

/* Runs the doctor, finds the slowest messages, and puts the times of both in focus. */
void overview_examine(struct page *page);

/* `totals` is NULL without counters. `lanes` is as in struct job_layout. */
void overview_put(struct page *page, struct report *report, const struct totals *totals,
		  const uint32_t *lanes);

#endif /* VIEW_OVERVIEW_H */
