/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Starts core/, which holds what fabric/ and verbs/ both need:
 *
 * call.h		the libfabric call that the current thread is in
 * fid_state.h		the ID and the sequence numbers of each libfabric object
 * statedump.h		the setup events, which are repeated for a session that starts late
 * process.h		efa:setup_process
 * setup_error.h	efa:setup_failed and efa:setup_untraced
 * recorder.h		messages to the recorder of `efa-trace record`
 * shared_memory.h	counters and pending operations, in memory that the recorder reads
 * tracer.h		LTTng's clock, session starts and fork handling
 * lttng_fds.h		protection against programs that close LTTng's file descriptors
 *
 * All of the plug-in runs inside other people's jobs. It must never exit, print, change errno,
 * allocate memory for each operation, or read an application's buffer, which may be GPU memory.
 */

#ifndef EFA_TP_CORE_INIT_H
#define EFA_TP_CORE_INIT_H

#include <stdint.h>

/* Call once, before any object is wrapped. `code` is any address inside libfabric. */
void efa_tp_core_init(uint32_t libfabric_version, const void *code);

#endif /* EFA_TP_CORE_INIT_H */
