/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A minimal event. The overhead benchmark's unit of cost is a fixed number of these. */

#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER efa_bench

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bare_tp.h"

#if !defined(BENCH_BARE_TP_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_BARE_TP_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(efa_bench, bare, LTTNG_UST_TP_ARGS(size_t, first, size_t, second),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(size_t, first, first)
		lttng_ust_field_integer(size_t, second, second)))
/* clang-format on */

#endif /* BENCH_BARE_TP_H */

#include <lttng/tracepoint-event.h>
