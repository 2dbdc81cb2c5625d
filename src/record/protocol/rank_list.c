/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A list is kept as text, and parsed at each use. */

#include "record/protocol/rank_list.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* Advances `*text` past a rank and returns it. Returns -1 if there is none. */
static long parse_rank(const char **text)
{
	char *end;
	long rank;

	if (!isdigit((unsigned char)**text))
		return -1;
	rank = strtol(*text, &end, 10);
	*text = end;
	return rank > INT_MAX ? -1 : rank;
}

/* Returns whether the list is well formed, and sets `*found` to whether it has `rank`. */
static bool parse_list(const char *list, int rank, bool *found)
{
	*found = false;
	do {
		long first = parse_rank(&list), last = first;

		if (*list == '-') {
			list++;
			last = parse_rank(&list);
		}
		if (first < 0 || last < first)
			return false;
		*found |= first <= rank && rank <= last;
	} while (*list++ == ',');
	return !list[-1];
}

bool rank_list_is_valid(const char *list)
{
	bool found;

	return parse_list(list, 0, &found);
}

bool rank_list_has(const char *list, int rank)
{
	bool found;

	return !*list || (parse_list(list, rank, &found) && found);
}
