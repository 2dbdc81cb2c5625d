/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The list of what is set up in this process, which is told again to each
 * session that starts late.
 *
 * One lock guards the list and every rare change to the plug-in's state. LTTng
 * calls in with its own lock held, and the provider with its locks held, so
 * nothing calls libfabric or libibverbs under this one. Hot paths never take it.
 */

#ifndef EFA_TP_CORE_STATEDUMP_H
#define EFA_TP_CORE_STATEDUMP_H

#include "core/base.h"

struct efa_tp_statedump_entry {
	struct efa_tp_statedump_entry *prev, *next;
	/* Fires the record's events. Runs under the lock. */
	void (*emit)(struct efa_tp_statedump_entry *entry);
	/* One from before a fork is on no list in the child. */
	unsigned int generation;
};

/* Under the lock. Adding announces the record; removing one that is not listed does nothing. */
void efa_tp_statedump_add_locked(struct efa_tp_statedump_entry *entry,
				 void (*emit)(struct efa_tp_statedump_entry *));
void efa_tp_statedump_remove_locked(struct efa_tp_statedump_entry *entry);

/* The same two, for callers that need the lock for nothing else. */
void efa_tp_statedump_add(struct efa_tp_statedump_entry *entry,
			  void (*emit)(struct efa_tp_statedump_entry *));
void efa_tp_statedump_remove(struct efa_tp_statedump_entry *entry);

/*
 * Under the lock, in a forked child: what it inherited belongs to the parent's trace.
 * Touches no record, since rdma-core's fork safety takes registered pages from a child.
 */
void efa_tp_statedump_reset_in_child(void);

/* Announces every record again. */
void efa_tp_statedump_emit(void);

extern atomic_bool efa_tp_statedump_done;
void efa_tp_statedump_on_toggle(void);

/* For hot paths: catches setup events that were enabled in a session that was already running. */
static inline void efa_tp_statedump_check(void)
{
	if (efa_tp_unlikely(!efa_tracepoint_enabled(setup_process) ==
			    efa_tp_load(&efa_tp_statedump_done)))
		efa_tp_statedump_on_toggle();
}

#endif /* EFA_TP_CORE_STATEDUMP_H */
