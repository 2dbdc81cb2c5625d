/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reports in the trace what went wrong during setup. Both functions preserve errno, and take the
 * setup lock. They keep the string that they are given, so pass a literal.
 */

#ifndef EFA_TP_CORE_SETUP_ERROR_H
#define EFA_TP_CORE_SETUP_ERROR_H

#include <stdint.h>

/*
 * Emits efa:setup_failed: `call` failed with the positive error number `status`. `size` is the size
 * or count that the call asked for, or EFA_TP_NONE64.
 */
void efa_tp_setup_failed(const char *call, int status, uint64_t size);

/* Emits efa:setup_untraced: the application carries on, but the trace will lack `what`. */
void efa_tp_setup_untraced(const char *what, int status);

#endif /* EFA_TP_CORE_SETUP_ERROR_H */
