/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The plug-in's state dump. Each open object has an entry on one list, and all their setup events
 * are emitted again whenever a session starts. So a session that starts late still learns of every
 * endpoint, address and registration.
 *
 * The setup lock protects the list. The functions that end in _locked need it held, and the others
 * take it themselves unless they say otherwise.
 */

#ifndef EFA_TP_CORE_STATEDUMP_H
#define EFA_TP_CORE_STATEDUMP_H

#include "core/base.h"

/* Embedded in the struct of the object that it describes. */
struct efa_tp_statedump_entry {
	struct efa_tp_statedump_entry *prev, *next;
	/* Emits the object's setup events. It runs with the setup lock held. */
	void (*emit)(struct efa_tp_statedump_entry *entry);
	/* Tells an entry that a forked child inherited, which is not on the child's list. */
	unsigned int generation;
};

/* Adding an entry also emits its events. Removing an entry that is not on the list does nothing. */
void efa_tp_statedump_add_locked(struct efa_tp_statedump_entry *entry,
				 void (*emit)(struct efa_tp_statedump_entry *));
void efa_tp_statedump_remove_locked(struct efa_tp_statedump_entry *entry);

void efa_tp_statedump_add(struct efa_tp_statedump_entry *entry,
			  void (*emit)(struct efa_tp_statedump_entry *));
void efa_tp_statedump_remove(struct efa_tp_statedump_entry *entry);

/*
 * Call in a forked child, with the setup lock held. Empties the list, since the inherited objects
 * belong to the parent's trace. It touches no entry, because rdma-core's fork safety removes
 * registered pages from a child.
 */
void efa_tp_statedump_reset_in_child(void);

/* Emits the events of every entry. */
void efa_tp_statedump_emit(void);

/* Whether the state dump has been emitted since efa:setup_process was last enabled. */
extern atomic_bool efa_tp_statedump_done;

/* The slow path of efa_tp_statedump_check(). In a forked child, it also resumes tracing. */
void efa_tp_statedump_on_toggle(void);

/*
 * For hot paths. Emits the state dump if the setup events have been enabled in a session that was
 * already running. LTTng gives no callback for that.
 */
static inline void efa_tp_statedump_check(void)
{
	if (efa_tp_unlikely(!efa_tracepoint_enabled(setup_process) ==
			    efa_tp_load(&efa_tp_statedump_done)))
		efa_tp_statedump_on_toggle();
}

#endif /* EFA_TP_CORE_STATEDUMP_H */
