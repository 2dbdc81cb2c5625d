/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lookups in a trace class. */

#include "ctf/trace_class.h"

#include <stdlib.h>
#include <string.h>

void ctf_trace_class_free(struct ctf_trace_class *tc)
{
	if (tc)
		arena_free(&tc->arena);
	free(tc);
}

const char *ctf_env_get(const struct ctf_trace_class *tc, const char *name)
{
	for (size_t i = 0; i < tc->environment_count; i++)
		if (!strcmp(tc->environment[i].name, name))
			return tc->environment[i].value;
	return NULL;
}

/* IDs are usually consecutive from 0, so this tries the ID as an index before a binary search. */
#define find_by_id(items, count, wanted)                                             \
	({                                                                           \
		size_t low = 0, high = (count);                                      \
                                                                                     \
		if ((wanted) < high && (items)[wanted].id == (wanted))               \
			low = high = (wanted);                                       \
		while (low < high) {                                                 \
			size_t middle = (low + high) / 2;                            \
                                                                                     \
			if ((items)[middle].id < (wanted))                           \
				low = middle + 1;                                    \
			else                                                         \
				high = middle;                                       \
		}                                                                    \
		low < (count) && (items)[low].id == (wanted) ? &(items)[low] : NULL; \
	})

const struct ctf_stream_class *ctf_find_stream_class(const struct ctf_trace_class *tc, uint64_t id)
{
	return find_by_id(tc->stream_classes, tc->stream_class_count, id);
}

const struct ctf_event_class *ctf_find_event_class(const struct ctf_stream_class *sc, uint64_t id)
{
	return find_by_id(sc->event_classes, sc->event_class_count, id);
}
