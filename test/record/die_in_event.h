/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The event of die_in_event.c. An array's bytes are first read when they are copied into the
 * buffer. */

#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER die_in_event
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "record/die_in_event.h"

#if !defined(DIE_IN_EVENT_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define DIE_IN_EVENT_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(die_in_event, bytes, LTTNG_UST_TP_ARGS(const char *, text),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_array_text(char, text, text, 24)))

#endif /* DIE_IN_EVENT_H */

#include <lttng/tracepoint-event.h>
