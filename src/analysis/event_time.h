/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The moment that an event describes, which for many efa: events is before they were written. */

#ifndef ANALYSIS_EVENT_TIME_H
#define ANALYSIS_EVENT_TIME_H

#include "ctf/trace.h"
#include "ctf/value.h"

/* The fields that give the moment in one class of event. Each may be NULL. */
struct event_time_fields {
	const struct ctf_field *time, *time32, *time_high;
};

/* Returns an array by class index, to be freed. */
struct event_time_fields *event_time_fields_find(const struct ctf_trace *trace);

/* In the unit of `event->time`, and never after it. */
int64_t event_time_of(const struct event_time_fields *time_fields, const struct ctf_event *event);

#endif /* ANALYSIS_EVENT_TIME_H */
