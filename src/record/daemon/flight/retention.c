/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The snapshot of the first error is never removed, since that error is most often the cause. */

#include "config.h"

#include "record/daemon/flight/retention.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/daemon/lttng/stream_files.h"
#include "record/protocol/disk.h"

uint64_t retention_size(const struct snapshot_retention *retention)
{
	uint64_t size = 0;

	for_each(snapshot, retention->items, retention->count)
		size += snapshot->size;
	return size;
}

static void remove_snapshot(struct recording *recording, struct retained_snapshot *snapshot)
{
	const struct trace_dir *directory = &recording->config.directory;
	char *path = snapshot_node_path(directory, snapshot->number, recording->node.name);
	char *parent = snapshot_path(directory->path, snapshot->number);

	disk_remove_tree(path);
	rmdir(parent);
	free(parent);
	free(path);
	recording->node.result.flags |= RESULT_SNAPSHOT_REMOVED;
	recording->node.result.bytes -= MIN(recording->node.result.bytes, snapshot->size);
	snapshot->size = 0;
}

/* With --flight, a --max-size that the user has given holds for each snapshot alone. */
static bool retention_applies(const struct recording *recording)
{
	return recording->past_limit.has_switched || !recording->config.settings.max_size;
}

void retention_make_room(struct snapshot_retention *retention, struct recording *recording,
			 enum snapshot_reason reason)
{
	uint64_t largest;

	if (!retention_applies(recording))
		return;
	if (!recording->past_limit.has_switched) {
		size_budget_update(&recording->budget, &recording->config);
		recording->budget.max_snapshot = recording->budget.max_size / SNAPSHOTS_WITH_FLIGHT;
	}
	largest = MIN(recording->budget.max_snapshot, recording->buffers.total_bytes);
	for_each(snapshot, retention->items, retention->count)
		if (reason != REASON_REQUEST && snapshot->size &&
		    snapshot->reason != REASON_ERROR &&
		    retention_size(retention) + largest > 2 * recording->budget.max_snapshot)
			remove_snapshot(recording, snapshot);
}

void retention_add(struct snapshot_retention *retention, struct recording *recording,
		   unsigned int number, enum snapshot_reason reason)
{
	char *path = snapshot_node_path(&recording->config.directory, number, recording->node.name);
	uint64_t size = stream_files_size(path);

	free(path);
	if (recording->past_limit.has_switched)
		recording->node.result.bytes += size;
	if (reason == REASON_REQUEST || !retention_applies(recording))
		return;
	retention->items =
		memory_resize(retention->items, retention->count + 1, sizeof(*retention->items));
	retention->items[retention->count++] = (struct retained_snapshot){ number, reason, size };
}
