/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A copy of the memory mappings of a process, from /proc. */

#ifndef RECORD_DAEMON_RECORDING_MAPPINGS_H
#define RECORD_DAEMON_RECORDING_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct mapping {
	uint64_t start, end;
	/* Where it starts in its file, and the file's inode, which is 0 without a file. */
	uint64_t offset, inode;
	bool is_executable;
	/* The file has been removed or replaced since it was mapped. */
	bool is_deleted;
	/* A path, a name such as "[vdso]", or "". */
	const char *path;
};

/* Zero-initialise before use. */
struct mappings {
	struct mapping *each;
	size_t count;
	struct arena arena;
};

/* Returns false, and keeps the old copy, if the process has ended or cannot be read. */
bool mappings_read(struct mappings *mappings, pid_t pid, bool only_executable);
void mappings_free(struct mappings *mappings);

/* Returns NULL if no mapping holds the address. */
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);

/*
 * Returns a path that leads to the mapping's file while the process lives, even in another mount
 * namespace; or NULL. The caller frees it.
 */
char *mapping_file(const struct mapping *mapping, pid_t pid);

#endif /* RECORD_DAEMON_RECORDING_MAPPINGS_H */
