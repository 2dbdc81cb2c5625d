/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds when the thing that an event describes happened. Many `efa:` events are written later than
 * that, and have the earlier time in a field.
 */

#ifndef ANALYSIS_EVENT_TIME_H
#define ANALYSIS_EVENT_TIME_H

#include "ctf/trace.h"
#include "ctf/value.h"

/* The fields that give that time in one class of event. Each may be NULL. */
struct event_time_fields {
	const struct ctf_field *time, *time32, *time_high;
};

/* Returns an array by class index, which the caller frees. */
struct event_time_fields *event_time_fields_find(const struct ctf_trace *trace);

/* The result is in the unit of `event->time`, and never later than that. */
int64_t event_time_of(const struct event_time_fields *time_fields, const struct ctf_event *event);

#endif /* ANALYSIS_EVENT_TIME_H */
