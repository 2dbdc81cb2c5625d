/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The tracing macros, for C and C++. Build with `pkg-config efa-tp`.
 *
 * efa_tracepoint(name, args...)	fires efa:name of efa_tp_def.h
 * efa_tracepoint_enabled(name)		is true while a session wants efa:name
 * efa_tracef(fmt, args...)		fires lttng_ust_tracef:event
 * efa_tracelog(level, fmt, args...)	fires lttng_ust_tracelog:level
 *
 * Arguments must have no side effect: they may never be evaluated.
 */

#ifndef EFA_TP_H
#define EFA_TP_H

/* Callers cast arguments to types such as size_t, with or without LTTng. */
#include <stddef.h>
#include <stdint.h>

#include "efa_tp_config.h"

#if EFA_TP_LTTNG

#include <lttng/tracepoint.h>

/* Outside a libfabric tree, efa_tp_def.h redefines this macro for its own events. */
#define EFA_TP_STANDALONE 1
#pragma push_macro("LTTNG_UST_TP_ARGS")
#include "efa_tp_def.h"
#pragma pop_macro("LTTNG_UST_TP_ARGS")

/* These headers declare LTTng's own events, which efa_tp.c must not define a second time. */
#ifndef LTTNG_UST_TRACEPOINT_DEFINE
#include <lttng/tracef.h>
#include <lttng/tracelog.h>
#endif

#define EFA_TP_ENABLED(provider, name) lttng_ust_tracepoint_enabled(provider, name)

/*
 * This avoids lttng_ust_tracepoint(), which evaluates the arguments even of a disabled event if
 * LTTng-UST was built with SystemTap support.
 */
#define EFA_TP_FIRE(provider, name, ...)                                      \
	do {                                                                  \
		if (lttng_ust_tracepoint_enabled(provider, name))             \
			lttng_ust_do_tracepoint(provider, name, __VA_ARGS__); \
	} while (0)

#define efa_tracepoint(...) EFA_TP_FIRE(EFA_TP_PROV, __VA_ARGS__)
#define efa_tracepoint_enabled(name) EFA_TP_ENABLED(EFA_TP_PROV, name)
#define efa_tracef(...) lttng_ust_tracef(__VA_ARGS__)
#define efa_tracelog(...) lttng_ust_tracelog(__VA_ARGS__)

#else /* EFA_TP_LTTNG */

/*
 * These functions are never called. Behind `0 &&`, they mark each argument as used and check format
 * strings, at no cost even without optimization.
 */
#ifdef __cplusplus
extern "C++" {
template <typename... T> bool efa_tp_use(const T &...)
{
	return false;
}
}
#else
int efa_tp_use(int, ...);
#endif
int efa_tp_use_format(const char *, ...) __attribute__((format(printf, 1, 2)));

#define EFA_TP_USE(name, ...) ((void)(0 && efa_tp_use(0, __VA_ARGS__)))

#define efa_tracepoint(...) EFA_TP_USE(__VA_ARGS__, 0)
#define efa_tracepoint_enabled(name) 0
#define efa_tracef(...) ((void)(0 && efa_tp_use_format(__VA_ARGS__)))
#define efa_tracelog(level, ...) efa_tracef(__VA_ARGS__)

#endif /* EFA_TP_LTTNG */

#endif /* EFA_TP_H */
