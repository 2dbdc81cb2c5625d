/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A replacement for imports of dlsym(), which tells when a library may have been loaded: a program
 * looks up a function of a library between loading and calling it.
 *
 * What dlsym() and dlopen() do depends on their return address. So the replacement jumps to the
 * real function, which it could not do if it had to run after dlopen().
 */

#ifndef EFA_TP_CORE_DLSYM_HOOK_H
#define EFA_TP_CORE_DLSYM_HOOK_H

/*
 * Returns a function that calls `before` and then acts as `real`, or NULL on an architecture
 * without EFA. There is only one, so all calls must have the same arguments.
 */
void *efa_tp_dlsym_hook(void *real, void (*before)(void *handle));

#endif /* EFA_TP_CORE_DLSYM_HOOK_H */
