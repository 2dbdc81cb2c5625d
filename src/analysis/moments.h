/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The moment that an event describes, which for many efa: events is before they were written. */

#ifndef ANALYSIS_MOMENTS_H
#define ANALYSIS_MOMENTS_H

#include "ctf/trace.h"
#include "ctf/value.h"

/* The fields that give the moment in one class of event. Each may be NULL. */
struct moment_fields {
	const struct ctf_field *time, *time32, *time_high;
};

/* Returns an array by class index, to be freed. */
struct moment_fields *moments_find(const struct ctf_trace *trace);

/* In the unit of `event->time`, and never after it. */
int64_t moment_of(const struct moment_fields *moments, const struct ctf_event *event);

#endif /* ANALYSIS_MOMENTS_H */
