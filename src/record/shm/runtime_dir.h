/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A recorder's runtime directory in /dev/shm. It holds the ring buffers of the recorder's sessions,
 * and the sockets of its private session daemon.
 */

#ifndef RECORD_SHM_RUNTIME_DIR_H
#define RECORD_SHM_RUNTIME_DIR_H

#include "base/text.h"

#define RUNTIME_DIR_PATH_SIZE 64

struct runtime_dir {
	/* "" if the directory does not exist. */
	char path[RUNTIME_DIR_PATH_SIZE];
};

bool runtime_dir_create(struct runtime_dir *runtime_dir, struct errmsg *errmsg);
void runtime_dir_remove(struct runtime_dir *runtime_dir);

/*
 * Calls `visit` for each directory that a killed recorder of this user has left, holding its lock.
 */
void runtime_dir_each_orphaned(void (*visit)(struct runtime_dir *runtime_dir, void *arg),
			       void *arg);

#endif /* RECORD_SHM_RUNTIME_DIR_H */
