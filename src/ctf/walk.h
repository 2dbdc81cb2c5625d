/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the traces under a directory. A trace is a directory with a file called metadata. */

#ifndef CTF_WALK_H
#define CTF_WALK_H

#include <dirent.h>

#include "ctf/metadata.h"

struct ctf_walk {
	/* Returns whether to go on. */
	bool (*on_trace)(void *arg, const char *directory);
	/* Of what may have been meant as a trace, but cannot be used. It may be NULL. */
	void (*on_error)(void *arg, const char *path, const char *cause);
	void *arg;
	/* With `shares`, so many walks divide the first directory's entries, and this is one. */
	unsigned int slice, slice_count;
};

/* Goes in order of the names. Fails if `directory` is none. */
bool ctf_walk(const struct ctf_walk *discovery, const char *directory, struct errmsg *errmsg);

/* Like scandir(), for the entries that may belong to a trace. */
int ctf_list_directory(const char *directory, struct dirent ***entries);

#endif /* CTF_WALK_H */
