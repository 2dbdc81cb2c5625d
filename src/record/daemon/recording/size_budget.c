/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* By default, the nodes share a tenth of the disk's free space equally. */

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

void size_budget_update(struct size_budget *budget, const struct recorder_config *config)
{
	unsigned int nodes = 0;
	uint64_t share;

	if (config->settings.max_size) {
		budget->max_size = config->settings.max_size;
		return;
	}
	state_file_each(&config->directory, "node.", count_node, &nodes);
	share = budget->initial_free_bytes / FREE_SPACE_DIVISOR / MAX(nodes, 1);
	budget->max_size = MAX(MIN(share, DEFAULT_MAX), MAX_SIZE_MIN);
}
