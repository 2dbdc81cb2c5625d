/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads tables that their process may be changing, or may have damaged as it crashed. */

#include "config.h"

#include "record/daemon/tables/pending_tables.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"

#define TABLE_SIZE sizeof(struct efa_tp_pending)

/* Pages cost nothing until they are touched, and never count against /dev/shm. */
int tables_share(size_t size, void **memory)
{
	int fd = memfd_create("efa-trace", MFD_CLOEXEC);

	if (fd < 0)
		return -1;
	*memory = MAP_FAILED;
	if (!ftruncate(fd, size))
		*memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (*memory != MAP_FAILED)
		return fd;
	close(fd);
	return -1;
}

int tables_add(struct tables *tables)
{
	void *table;
	int fd = tables_share(TABLE_SIZE, &table);

	if (fd < 0)
		return -1;
	tables_release(tables, false);
	tables->each = memory_resize(tables->each, tables->count + 1, sizeof(table));
	tables->each[tables->count++] = table;
	return fd;
}

void tables_release(struct tables *tables, bool all)
{
	for (size_t i = tables->count; i--;) {
		if (!all && !tables->each[i]->closed)
			continue;
		munmap(tables->each[i], TABLE_SIZE);
		tables->each[i] = tables->each[--tables->count];
	}
	if (!tables->count) {
		free(tables->each);
		tables->each = NULL;
	}
}

bool tables_moved(const struct tables *tables)
{
	bool moved = false;

	for (size_t i = 0; i < tables->count; i++)
		moved |= atomic_exchange(&tables->each[i]->completed, false);
	return moved;
}

static uint32_t last_index(const struct efa_tp_pending *table)
{
	uint32_t used = table->used;

	return MIN(used, EFA_TP_PENDING_MAX);
}

bool tables_spun(const struct tables *tables)
{
	bool spun = false;

	for (size_t i = 0; i < tables->count; i++)
		spun |= atomic_exchange(&tables->each[i]->got_eagain, false);
	return spun;
}

bool tables_polled(const struct tables *tables)
{
	bool polled = false;

	for (size_t i = 0; i < tables->count; i++)
		polled |= atomic_exchange(&tables->each[i]->polled, false) ||
			  tables->each[i]->waiters;
	return polled;
}

bool tables_any_pending(const struct tables *tables)
{
	for (size_t i = 0; i < tables->count; i++)
		for (uint32_t index = last_index(tables->each[i]); index; index--)
			if (tables->each[i]->ops[index].op)
				return true;
	return false;
}

/* An entry that changes under us belongs to an operation that has just ended, or begun. */
static bool copy_entry(const struct efa_tp_pending_op *entry, struct efa_tp_pending_op *copy)
{
	uint32_t op = entry->op;

	if (!op)
		return false;
	memcpy(copy, entry, sizeof(*copy));
	EFA_TP_IPC_FENCE(memory_order_acquire);
	return entry->op == op;
}

void tables_copy_pending(const struct tables *tables, pid_t pid, struct pending_list *list)
{
	for (size_t i = 0; i < tables->count; i++) {
		uint32_t last = last_index(tables->each[i]);

		for (uint32_t index = 1; index <= last; index++) {
			if (list->count == list->room) {
				list->room = 2 * list->room + 1024;
				list->each =
					memory_resize(list->each, list->room, sizeof(*list->each));
			}
			list->each[list->count].pid = pid;
			list->count += copy_entry(&tables->each[i]->ops[index],
						  &list->each[list->count].op);
		}
	}
}
