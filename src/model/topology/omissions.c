/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list is ordered by host, so it does not depend on which rank has read which host. */

#include "config.h"

#include "model/topology/omissions.h"

#include <sys/param.h>

#include "base/memory.h"

static bool are_equal(const struct omission *a, const struct omission *b)
{
	return a->kind == b->kind && a->is_disk_full == b->is_disk_full &&
	       !strcmp(a->detail, b->detail);
}

void omissions_add(struct omissions *omissions, const struct omission *omission)
{
	struct omission *each = omissions->each;
	size_t at = 0, replaced;

	for (; at < omissions->count && each[at].host <= omission->host; at++)
		if (are_equal(&each[at], omission))
			return;
	if (at == OMISSIONS_MAX)
		return;
	/* The new entry displaces a later host's equal entry, or the last entry of a full list. */
	for (replaced = at; replaced < omissions->count && replaced < OMISSIONS_MAX - 1; replaced++)
		if (are_equal(&each[replaced], omission))
			break;
	memmove(&each[at + 1], &each[at], (replaced - at) * sizeof(*each));
	each[at] = *omission;
	omissions->count = MAX(omissions->count, replaced + 1);
}

static void pack_omissions(struct packer *packer, void *arg)
{
	struct omissions *omissions = arg, other = *omissions;

	pack_bytes(packer, &other.count, sizeof(other) - offsetof(struct omissions, count));
	pack_bytes(packer, other.each, other.count * sizeof(*other.each));
	if (!is_unpacking(packer))
		return;
	for_each(omission, other.each, other.count)
		omissions_add(omissions, omission);
	omissions->limited_hosts += other.limited_hosts;
	omissions->whole_until = MIN(omissions->whole_until, other.whole_until);
	omissions->size_limit = MAX(omissions->size_limit, other.size_limit);
	omissions->is_disk_full |= other.is_disk_full;
	omissions->has_totals |= other.has_totals;
	omissions->has_flight |= other.has_flight;
	omissions->unfinished_hosts += other.unfinished_hosts;
	omissions->untraced_processes += other.untraced_processes;
}

void omissions_allgather(struct omissions *omissions, const struct comm *comm)
{
	struct arena arena = { 0 };

	comm_allgather(comm, &arena, pack_omissions, omissions);
	arena_free(&arena);
}
