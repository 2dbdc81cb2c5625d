/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list of state dump entries. */

#include "core/statedump.h"

#include "core/recorder.h"
#include "core/setup_lock.h"
#include "core/tracer.h"

/*
 * A circular list in order of creation, so that an object's event follows the events of the objects
 * that it refers to.
 */
static struct efa_tp_statedump_entry entries = { .prev = &entries, .next = &entries };

/* Increases in each forked child. */
static unsigned int generation;

atomic_bool efa_tp_statedump_done;

static void emit_all(void)
{
	efa_tp_store(&efa_tp_statedump_done, efa_tracepoint_enabled(setup_process));
	for (struct efa_tp_statedump_entry *entry = entries.next; entry != &entries;
	     entry = entry->next)
		entry->emit(entry);
}

static void emit_all_if_newly_enabled(void)
{
	if (!efa_tracepoint_enabled(setup_process))
		efa_tp_store(&efa_tp_statedump_done, false);
	else if (!efa_tp_load(&efa_tp_statedump_done))
		emit_all();
}

void efa_tp_statedump_add_locked(struct efa_tp_statedump_entry *entry,
				 void (*emit)(struct efa_tp_statedump_entry *))
{
	emit_all_if_newly_enabled();
	efa_tp_statedump_remove_locked(entry);
	*entry = (struct efa_tp_statedump_entry){ entries.prev, &entries, emit, generation };
	entries.prev->next = entry;
	entries.prev = entry;
	emit(entry);
}

void efa_tp_statedump_remove_locked(struct efa_tp_statedump_entry *entry)
{
	if (!entry->next || entry->generation != generation)
		return;
	entry->prev->next = entry->next;
	entry->next->prev = entry->prev;
	entry->next = NULL;
}

void efa_tp_statedump_add(struct efa_tp_statedump_entry *entry,
			  void (*emit)(struct efa_tp_statedump_entry *))
{
	efa_tp_setup_lock();
	efa_tp_statedump_add_locked(entry, emit);
	efa_tp_setup_unlock();
}

void efa_tp_statedump_remove(struct efa_tp_statedump_entry *entry)
{
	efa_tp_setup_lock();
	efa_tp_statedump_remove_locked(entry);
	efa_tp_setup_unlock();
}

void efa_tp_statedump_reset_in_child(void)
{
	entries.prev = entries.next = &entries;
	generation++;
	/* This sends the child's first call on an inherited endpoint to the slow path. */
	efa_tp_store(&efa_tp_statedump_done, false);
}

void efa_tp_statedump_emit(void)
{
	efa_tp_setup_lock();
	emit_all();
	efa_tp_setup_unlock();
}

void efa_tp_statedump_on_toggle(void)
{
	efa_tp_tracer_resume();
	efa_tp_recorder_join();
	efa_tp_setup_lock();
	emit_all_if_newly_enabled();
	efa_tp_setup_unlock();
}
