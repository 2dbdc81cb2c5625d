/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Looks for a file called metadata. */

#include "config.h"

#include "base/has_trace.h"

#include <fts.h>
#include <string.h>

#define DEPTH_MAX 8
#define ENTRIES_MAX 10000

bool directory_has_trace(const char *directory, const char *except)
{
	FTS *walk = fts_open((char *[]){ (char *)directory, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	bool found = false;
	FTSENT *entry;

	if (!walk)
		return false;
	for (int seen = 0; !found && seen < ENTRIES_MAX && (entry = fts_read(walk)); seen++) {
		if (entry->fts_level == DEPTH_MAX ||
		    (entry->fts_level == 1 && except &&
		     !strncmp(entry->fts_name, except, strlen(except))))
			fts_set(walk, entry, FTS_SKIP);
		found = entry->fts_level && entry->fts_info == FTS_F &&
			!strcmp(entry->fts_name, "metadata");
	}
	fts_close(walk);
	return found;
}
