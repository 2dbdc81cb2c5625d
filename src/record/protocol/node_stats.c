/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One small write for each reading, so that no node has to watch the directory for questions. */

#include "config.h"

#include "record/protocol/node_stats.h"

#include <unistd.h>

#include "base/map.h"
#include "record/protocol/state_file.h"

#define TRIES 2

static struct state_file file_of(const struct directory *directory, const char *node)
{
	return state_file(directory, "sums.%s", node);
}

static uint64_t hash_of(const struct bulletin *bulletin)
{
	size_t start = offsetof(struct bulletin, realtime);

	return hash_text(0, (const char *)bulletin + start, sizeof(*bulletin) - start);
}

void bulletin_post(const struct directory *directory, const char *node, struct bulletin *bulletin)
{
	bulletin->hash = hash_of(bulletin);
	if (!state_create(file_of(directory, node), bulletin, sizeof(*bulletin)))
		state_rewrite(file_of(directory, node), bulletin, sizeof(*bulletin));
}

void bulletin_withdraw(const struct directory *directory, const char *node)
{
	unlink(file_of(directory, node).path);
}

bool bulletin_read(const struct directory *directory, const char *node, struct bulletin *bulletin)
{
	for (int i = 0;
	     i < TRIES && state_read(file_of(directory, node), bulletin, sizeof(*bulletin)); i++)
		if (bulletin->hash == hash_of(bulletin))
			return true;
	return false;
}
