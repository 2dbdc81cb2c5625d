/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds a job's counters to the page. */

#ifndef VIEW_COUNTERS_H
#define VIEW_COUNTERS_H

#include "analysis/totals.h"
#include "view/job_layout.h"
#include "view/page_data.h"

/* Also computes `totals`, which the caller frees. */
void counters_put(struct page *page, const struct job_layout *layout, struct totals *totals);

#endif /* VIEW_COUNTERS_H */
