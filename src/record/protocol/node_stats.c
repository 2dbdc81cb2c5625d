/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each node writes the file at every sample, so that none has to watch the directory for queries.
 */

#include "config.h"

#include "record/protocol/node_stats.h"

#include <unistd.h>

#include "base/map.h"
#include "record/protocol/state_file.h"

#define READ_TRIES 2

static struct state_file file_of(const struct trace_dir *directory, const char *node)
{
	return state_file(directory, "sums.%s", node);
}

static uint64_t hash_of(const struct node_stats *stats)
{
	size_t start = offsetof(struct node_stats, realtime);

	return hash_text(0, (const char *)stats + start, sizeof(*stats) - start);
}

void node_stats_write(const struct trace_dir *directory, const char *node, struct node_stats *stats)
{
	stats->hash = hash_of(stats);
	if (!state_file_create(file_of(directory, node), stats, sizeof(*stats)))
		state_file_rewrite(file_of(directory, node), stats, sizeof(*stats));
}

void node_stats_remove(const struct trace_dir *directory, const char *node)
{
	unlink(file_of(directory, node).path);
}

bool node_stats_read(const struct trace_dir *directory, const char *node, struct node_stats *stats)
{
	for (int i = 0;
	     i < READ_TRIES && state_file_read(file_of(directory, node), stats, sizeof(*stats));
	     i++)
		if (stats->hash == hash_of(stats))
			return true;
	return false;
}
