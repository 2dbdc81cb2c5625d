/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list of setup records, and its lock. */

#include "core/setup.h"

#include <pthread.h>

#include "core/recorder.h"
#include "core/tracer.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* In the order of creation, so that an object is announced after those it refers to. */
static struct efa_tp_record records = { .prev = &records, .next = &records };
static unsigned int generation;

/* Whether the records have been announced since their events were last off. */
atomic_bool efa_tp_setup_enabled;

void efa_tp_lock(void)
{
	pthread_mutex_lock(&lock);
}

void efa_tp_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static void announce_all(void)
{
	efa_tp_store(&efa_tp_setup_enabled, efa_tracepoint_enabled(setup_process));
	for (struct efa_tp_record *record = records.next; record != &records; record = record->next)
		record->announce(record);
}

static void catch_up(void)
{
	if (!efa_tracepoint_enabled(setup_process))
		efa_tp_store(&efa_tp_setup_enabled, false);
	else if (!efa_tp_load(&efa_tp_setup_enabled))
		announce_all();
}

void efa_tp_record_add(struct efa_tp_record *record, void (*announce)(struct efa_tp_record *))
{
	catch_up();
	efa_tp_record_remove(record);
	*record = (struct efa_tp_record){ records.prev, &records, announce, generation };
	records.prev->next = record;
	records.prev = record;
	announce(record);
}

void efa_tp_record_remove(struct efa_tp_record *record)
{
	if (!record->next || record->generation != generation)
		return;
	record->prev->next = record->next;
	record->next->prev = record->prev;
	record->next = NULL;
}

void efa_tp_record_publish(struct efa_tp_record *record, void (*announce)(struct efa_tp_record *))
{
	efa_tp_lock();
	efa_tp_record_add(record, announce);
	efa_tp_unlock();
}

void efa_tp_record_drop(struct efa_tp_record *record)
{
	efa_tp_lock();
	efa_tp_record_remove(record);
	efa_tp_unlock();
}

void efa_tp_records_forget(void)
{
	records.prev = records.next = &records;
	generation++;
	/* The child's first call on an inherited endpoint then leaves the hot path. */
	efa_tp_store(&efa_tp_setup_enabled, false);
}

void efa_tp_records_repeat(void)
{
	efa_tp_lock();
	announce_all();
	efa_tp_unlock();
}

void efa_tp_setup_toggled(void)
{
	efa_tp_tracer_resume();
	efa_tp_recorder_join();
	efa_tp_lock();
	catch_up();
	efa_tp_unlock();
}
