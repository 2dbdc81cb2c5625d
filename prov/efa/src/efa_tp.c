/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libefa_tp.so, the tracepoint provider: the only file that compiles the probes of efa:*. */

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE

#include "efa_tp.h"
