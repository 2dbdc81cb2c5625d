/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shares a part of the disk's room among the nodes. */

#include "config.h"

#include "record/daemon/recording/size_budget.h"

#include <sys/param.h>

#include "record/protocol/state_file.h"

#define FREE_SPACE_DIVISOR 10
#define DEFAULT_MAX (UINT64_C(4) << 30)

static bool count_node(const struct trace_dir *directory, const char *name, void *count)
{
	(void)directory;
	(void)name;
	++*(unsigned int *)count;
	return false;
}

uint64_t size_limit(const struct recorder_config *config, uint64_t initial_free_bytes)
{
	unsigned int nodes = 0;

	if (config->settings.max_size)
		return config->settings.max_size;
	state_file_each(&config->directory, "node.", count_node, &nodes);
	return MAX(MIN(initial_free_bytes / FREE_SPACE_DIVISOR / MAX(nodes, 1), DEFAULT_MAX),
		   MAX_SIZE_MIN);
}
