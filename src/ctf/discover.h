/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the CTF traces under a directory. A trace is a directory with a metadata file. */

#ifndef CTF_DISCOVER_H
#define CTF_DISCOVER_H

#include <dirent.h>

#include "base/text.h"

struct ctf_discovery {
	/* Called for each trace. Returning false stops the search. */
	bool (*on_trace)(void *arg, const char *directory);
	/* Optional. Called for an unreadable directory, or a file that looks meant as a trace. */
	void (*on_error)(void *arg, const char *path, const char *cause);
	void *arg;
	/*
	 * To split the search among ranks: the top directory's entries are divided into
	 * `slice_count` slices, and only number `slice` is searched. 0 slices means no split.
	 */
	unsigned int slice, slice_count;
};

/* Searches depth first, in order of name. Fails only if `directory` is not a directory. */
bool ctf_discover_traces(const struct ctf_discovery *discovery, const char *directory,
			 struct errmsg *errmsg);

/* Like scandir(), sorted by name and without hidden entries. */
int ctf_list_directory(const char *directory, struct dirent ***entries);

#endif /* CTF_DISCOVER_H */
