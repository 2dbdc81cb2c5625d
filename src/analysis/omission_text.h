/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Says in words what a trace lacks. Each phrase completes "the trace leaves out ...". It may
 * contain text from the trace, which the caller must escape.
 */

#ifndef ANALYSIS_OMISSION_TEXT_H
#define ANALYSIS_OMISSION_TEXT_H

#include "analysis/report.h"
#include "analysis/totals.h"

/* Appends the phrase for one omission. */
void omission_describe(const struct omission *omission, struct buffer *out);

/* Adds a phrase for each kind of omission that nobody chose. Every reading command shows these. */
void omissions_list_unintended(const struct omissions *omissions, struct names *phrases);

/*
 * Adds a phrase for everything that a report could not see, the most important first. `totals` is
 * NULL without counters.
 */
void omissions_list_all(const struct model *model, const struct report *report,
			const struct totals *totals, struct names *phrases);

#endif /* ANALYSIS_OMISSION_TEXT_H */
