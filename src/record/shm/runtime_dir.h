/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A recorder's directory in /dev/shm. It holds the ring buffers of the recorder's sessions, and the
 * sockets of a session daemon that the recorder has started.
 */

#ifndef RECORD_SHM_RUNTIME_DIR_H
#define RECORD_SHM_RUNTIME_DIR_H

#include "base/text.h"

#define HOME_PATH_SIZE 64

struct home {
	/* Or "". */
	char path[HOME_PATH_SIZE];
};

bool home_make(struct home *home, struct errmsg *errmsg);
void home_remove(struct home *home);

/* Calls `visit` for each that a killed recorder of this user has left, with a lock on it. */
void homes_each_deserted(void (*visit)(struct home *home, void *arg), void *arg);

#endif /* RECORD_SHM_RUNTIME_DIR_H */
