/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Allocates the counters, and assigns a process's pending operations to its endpoints. */

#include "config.h"

#include "record/daemon/tables/ep_counters.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/hash_table.h"
#include "base/text.h"
#include "record/daemon/tables/shared_memory.h"

static size_t find_or_add_nic(struct process_counters *counters,
			      const struct efa_tp_message *message, pid_t pid, int rank)
{
	struct live_stats *nic;

	for (size_t i = 0; i < counters->nic_count; i++)
		if (!strcmp(counters->nic_totals[i].nic, message->name))
			return i;
	counters->nic_totals =
		memory_resize(counters->nic_totals, counters->nic_count + 1, sizeof(*nic));
	nic = &counters->nic_totals[counters->nic_count];
	*nic = (struct live_stats){ .pid = pid, .rank = rank };
	text_copy(nic->command, message->text);
	text_copy(nic->nic, message->name);
	return counters->nic_count++;
}

int process_counters_add(struct process_counters *counters, const struct efa_tp_message *message,
			 pid_t pid, int rank)
{
	struct ep_counters *endpoint;
	void *shared;
	int fd = shared_memory_create(sizeof(struct efa_tp_counters), &shared);

	if (fd < 0)
		return -1;
	endpoint = memory_zalloc(1, sizeof(*endpoint));
	endpoint->next = counters->first;
	endpoint->shared = shared;
	endpoint->ep = message->value;
	endpoint->pid = pid;
	endpoint->nic_index = find_or_add_nic(counters, message, pid, rank);
	counters->first = endpoint;
	return fd;
}

/* An endpoint that closes during the copy still counts as open, with some of its operations. */
void process_counters_refresh(struct process_counters *counters,
			      const struct pending_tables *tables)
{
	struct pending_list list = { 0 };
	struct hash_table open = { 0 };

	for (struct ep_counters *endpoint = counters->first; endpoint; endpoint = endpoint->next) {
		endpoint->poll_time = counters->poll_time;
		if (endpoint->shared->closed) {
			endpoint->state = COUNTERS_CLOSED;
			memcpy(endpoint->pending, endpoint->shared->pending_at_close,
			       sizeof(endpoint->pending));
		} else {
			memset(endpoint->pending, 0, sizeof(endpoint->pending));
			hash_table_put(&open, endpoint->ep, 0, endpoint);
		}
	}
	pending_tables_copy(tables, 0, &list);
	for_each(copy, list.items, list.count) {
		struct ep_counters *endpoint = hash_table_get(&open, copy->op.ep, 0);

		if (endpoint)
			efa_tp_pending_summary_add(
				&endpoint->pending[copy->op.kind % EFA_TP_COUNTERS_KINDS],
				&copy->op);
	}
	hash_table_free(&open, NULL);
	free(list.items);
}

void ep_counters_free(struct ep_counters *endpoint)
{
	munmap(endpoint->shared, sizeof(*endpoint->shared));
	free(endpoint);
}

void process_counters_free(struct process_counters *counters)
{
	for (struct ep_counters *endpoint; (endpoint = counters->first); ep_counters_free(endpoint))
		counters->first = endpoint->next;
	free(counters->nic_totals);
	*counters = (struct process_counters){ 0 };
}
