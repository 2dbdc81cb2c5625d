/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The event of inside.c. An array's bytes are first read when they are copied into the buffer. */

#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER inside
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "record/inside.h"

#if !defined(INSIDE_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define INSIDE_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(inside, bytes, LTTNG_UST_TP_ARGS(const char *, text),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_array_text(char, text, text, 24)))

#endif /* INSIDE_H */

#include <lttng/tracepoint-event.h>
