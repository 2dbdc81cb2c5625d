/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Setup events come in any order, so any of them may be the first to name a process. */

#include "config.h"

#include "model/topology/setup_pass.h"

const char *setup_text_copy(struct setup_pass *pass, const struct event *event, const char *name)
{
	return arena_strdup(&pass->job->arena, setup_text(pass, event, name));
}

struct process *setup_process(struct setup_pass *pass, uint32_t id)
{
	struct process_entry *entry = host_object(pass->host, OBJECT_PROCESS, id, 0);
	struct job *job = pass->job;

	if (!entry) {
		entry = arena_new(&job->arena, struct process_entry);
		*entry = (struct process_entry){ UNKNOWN_PROCESS(pass->host), .id = id };
		hash_table_put(&pass->host->objects, object_key(OBJECT_PROCESS, id), 0, entry);
		*arena_push(&job->arena, job->processes, job->process_count) = &entry->process;
		entry->process.number = job->process_count;
	}
	return &entry->process;
}
