/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads lists of ranks. */

#include "record/protocol/rank_list.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* Returns -1 unless `*text` starts with a rank. */
static long next_rank(const char **text)
{
	char *end;
	long rank;

	if (!isdigit((unsigned char)**text))
		return -1;
	rank = strtol(*text, &end, 10);
	*text = end;
	return rank > INT_MAX ? -1 : rank;
}

/* Returns whether the list is well formed. */
static bool scan(const char *list, int rank, bool *found)
{
	*found = false;
	do {
		long first = next_rank(&list), last = first;

		if (*list == '-') {
			list++;
			last = next_rank(&list);
		}
		if (first < 0 || last < first)
			return false;
		*found |= first <= rank && rank <= last;
	} while (*list++ == ',');
	return !list[-1];
}

bool ranks_valid(const char *list)
{
	bool found;

	return scan(list, 0, &found);
}

bool ranks_have(const char *list, int rank)
{
	bool found;

	return !*list || (scan(list, rank, &found) && found);
}
