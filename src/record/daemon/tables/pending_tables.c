/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The process may be changing a table while it is read, or may have damaged it in a crash. */

#include "config.h"

#include "record/daemon/tables/pending_tables.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/text.h"
#include "record/daemon/tables/shared_memory.h"

#define TABLE_SIZE sizeof(struct efa_tp_pending)

int pending_tables_add(struct pending_tables *tables)
{
	void *table;
	int fd = shared_memory_create(TABLE_SIZE, &table);

	if (fd < 0)
		return -1;
	pending_tables_release(tables, false);
	tables->items = memory_resize(tables->items, tables->count + 1, sizeof(table));
	tables->items[tables->count++] = table;
	return fd;
}

void pending_tables_release(struct pending_tables *tables, bool all)
{
	for (size_t i = tables->count; i--;) {
		if (!all && !tables->items[i]->closed)
			continue;
		munmap(tables->items[i], TABLE_SIZE);
		tables->items[i] = tables->items[--tables->count];
	}
	if (!tables->count) {
		free(tables->items);
		tables->items = NULL;
	}
}

bool pending_tables_saw_completion(const struct pending_tables *tables)
{
	bool has_completed = false;

	for (size_t i = 0; i < tables->count; i++)
		has_completed |= atomic_exchange(&tables->items[i]->completed, false);
	return has_completed;
}

static uint32_t last_index(const struct efa_tp_pending *table)
{
	uint32_t used = table->used;

	return MIN(used, EFA_TP_PENDING_MAX);
}

bool pending_tables_saw_eagain(const struct pending_tables *tables)
{
	bool got_eagain = false;

	for (size_t i = 0; i < tables->count; i++)
		got_eagain |= atomic_exchange(&tables->items[i]->got_eagain, false);
	return got_eagain;
}

bool pending_tables_saw_poll(const struct pending_tables *tables)
{
	bool polled = false;

	for (size_t i = 0; i < tables->count; i++)
		polled |= atomic_exchange(&tables->items[i]->polled, false) ||
			  tables->items[i]->waiters;
	return polled;
}

bool pending_tables_have_ops(const struct pending_tables *tables)
{
	for (size_t i = 0; i < tables->count; i++)
		for (uint32_t index = last_index(tables->items[i]); index; index--)
			if (tables->items[i]->ops[index].op)
				return true;
	return false;
}

/* Returns false for a free entry, and for one whose operation ended or began during the copy. */
static bool copy_entry(const struct efa_tp_pending_op *entry, struct efa_tp_pending_op *copy)
{
	uint32_t op = entry->op;

	if (!op)
		return false;
	memcpy(copy, entry, sizeof(*copy));
	EFA_TP_IPC_FENCE(memory_order_acquire);
	return entry->op == op;
}

void pending_tables_copy(const struct pending_tables *tables, pid_t pid, struct pending_list *list)
{
	for (size_t i = 0; i < tables->count; i++) {
		uint32_t last = last_index(tables->items[i]);

		for (uint32_t index = 1; index <= last; index++) {
			if (list->count == list->capacity) {
				list->capacity = 2 * list->capacity + 1024;
				list->items = memory_resize(list->items, list->capacity,
							    sizeof(*list->items));
			}
			list->items[list->count].pid = pid;
			list->count += copy_entry(&tables->items[i]->ops[index],
						  &list->items[list->count].op);
		}
	}
}
