/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shares a part of the disk's room among the nodes. */

#include "config.h"

#include "record/daemon/recording/size_budget.h"

#include <sys/param.h>

#include "record/protocol/state_file.h"

#define PARTS_OF_ROOM 10
#define DEFAULT_MAX (UINT64_C(4) << 30)

static bool count_node(const struct directory *directory, const char *name, void *count)
{
	(void)directory;
	(void)name;
	++*(unsigned int *)count;
	return false;
}

uint64_t size_limit(const struct order *order, uint64_t room)
{
	unsigned int nodes = 0;

	if (order->settings.max_size)
		return order->settings.max_size;
	state_each(&order->directory, "node.", count_node, &nodes);
	return MAX(MIN(room / PARTS_OF_ROOM / MAX(nodes, 1), DEFAULT_MAX), MAX_SIZE_MIN);
}
