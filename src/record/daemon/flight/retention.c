/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The snapshot of the first error stays, since that is most often the cause of all that follows. */

#include "config.h"

#include "record/daemon/flight/retention.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/size_budget.h"
#include "record/protocol/disk.h"

uint64_t retention_size(const struct retention *retention)
{
	uint64_t size = 0;

	for_each(snapshot, retention->each, retention->count)
		size += snapshot->size;
	return size;
}

static void remove_part(struct recording *recording, struct retained *snapshot)
{
	const struct directory *directory = &recording->order.directory;
	char *path = request_node_path(directory, snapshot->number, recording->node.name);
	char *parent = request_directory(directory->path, snapshot->number);

	disk_remove(path);
	rmdir(parent);
	free(parent);
	free(path);
	recording->node.outcome.saw |= SAW_SNAPSHOT_REMOVED;
	recording->node.outcome.bytes -= MIN(recording->node.outcome.bytes, snapshot->size);
	snapshot->size = 0;
}

/* With --flight, a --max-size that the user has given holds for each snapshot alone. */
static bool applies(const struct recording *recording)
{
	return recording->is_past_limit || !recording->order.settings.max_size;
}

void retention_make_room(struct retention *retention, struct recording *recording,
			 enum reason reason)
{
	uint64_t largest;

	if (!applies(recording))
		return;
	if (!recording->is_past_limit) {
		recording->max_size = size_limit(&recording->order, recording->room);
		recording->max_snapshot = recording->max_size / FLIGHT_SNAPSHOTS;
	}
	largest = MIN(recording->max_snapshot, recording->buffers.bytes);
	for_each(snapshot, retention->each, retention->count)
		if (reason != REASON_REQUEST && snapshot->size &&
		    snapshot->reason != REASON_ERROR &&
		    retention_size(retention) + largest > 2 * recording->max_snapshot)
			remove_part(recording, snapshot);
}

void retention_add(struct retention *retention, struct recording *recording, unsigned int number,
		   enum reason reason)
{
	char *path = request_node_path(&recording->order.directory, number, recording->node.name);
	uint64_t size = streams_size(path);

	free(path);
	if (recording->is_past_limit)
		recording->node.outcome.bytes += size;
	if (reason == REASON_REQUEST || !applies(recording))
		return;
	retention->each =
		memory_resize(retention->each, retention->count + 1, sizeof(*retention->each));
	retention->each[retention->count++] = (struct retained){ number, reason, size };
}
