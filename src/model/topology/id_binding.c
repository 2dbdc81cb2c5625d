/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The bindings of one number form a list, with the latest first. */

#include "config.h"

#include "model/topology/id_binding.h"

#include <sys/param.h>

struct id_binding *id_binding_add(struct job *job, struct hash_table *index, uint64_t a, uint64_t b,
				  int64_t since, uint64_t value)
{
	struct id_binding *latest = hash_table_get(index, a, b), **link = &latest, *id_binding;

	while (*link && (*link)->since > since)
		link = &(*link)->earlier;
	if (*link && (*link)->since == since && (*link)->value == value)
		return NULL;
	id_binding = arena_new(&job->arena, struct id_binding);
	*id_binding = (struct id_binding){ since, value, PEER_UNSPEC, *link };
	*link = id_binding;
	hash_table_put(index, a, b, latest);
	return id_binding;
}

const struct id_binding *id_binding_at(const struct id_binding *latest, int64_t time,
				       int64_t *until)
{
	for (; latest && latest->earlier && latest->since > time; latest = latest->earlier)
		*until = MIN(*until, latest->since);
	return latest;
}
