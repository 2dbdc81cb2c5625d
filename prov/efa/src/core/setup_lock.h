/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The setup lock: one mutex for every infrequent change to the plug-in's state, such as opening or
 * closing an object. Hot paths never take it.
 *
 * LTTng calls the plug-in with its own lock held, and so does the provider with its locks. To avoid
 * a deadlock, never call libfabric or libibverbs while holding the setup lock.
 */

#ifndef EFA_TP_CORE_SETUP_LOCK_H
#define EFA_TP_CORE_SETUP_LOCK_H

void efa_tp_setup_lock(void);
void efa_tp_setup_unlock(void);

#endif /* EFA_TP_CORE_SETUP_LOCK_H */
