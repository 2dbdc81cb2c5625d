/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The device's files in /dev/shm, and the removal of those that a killed process left.
 *
 * efa-soft.UID.ID/		the directory of the process whose soft.id is ID
 *	home			struct soft_process_shm, locked with fcntl() while the process lives
 *	GID_QPN			the struct soft_rx_ring of each of its QPs
 *	sys/			its sysfs
 * efa-soft.GID_QPN		a public link to an RX ring, by which peers find it
 */

#ifndef SOFT_FILES_H
#define SOFT_FILES_H

#include <sys/types.h>

#include "address.h"

#define SOFT_PATH_SIZE 192

/* Do not rename this file: each release removes the directories in which it can lock this name. */
#define SOFT_PROCESS_FILE "home"

struct soft_path {
	char text[SOFT_PATH_SIZE];
};

/* The path of `name`, which may be "", in the directory of process `id`. */
struct soft_path soft_path_in(uint64_t id, const char *name);

/* Creates a directory with a new `id`. Returns the descriptor of its locked process file, or -1. */
int soft_directory_create(uint64_t *id);

/* Removes a directory whose lock the caller holds. That frees the numbers of its QPs. */
void soft_directory_remove(uint64_t id);

/* Removes the directories of this user's dead processes. It skips that of `own_id`. */
void soft_directories_reclaim(uint64_t own_id);

/*
 * Links the file `temp_name`, in the directory of `id`, under a QP's address. Returns 0 or an errno
 * value, which is EEXIST if the address is in use.
 */
int soft_qp_file_publish(uint64_t id, const char *temp_name, const struct soft_address *address);
void soft_qp_file_remove(uint64_t id, const struct soft_address *address);
struct soft_path soft_qp_file_path(const struct soft_address *address);

/*
 * Maps a file that this user owns. Unless `locker` is NULL, it gets the pid that holds the file's
 * lock, or 0.
 */
void *soft_file_map(const char *path, size_t size, pid_t *locker);

#endif /* SOFT_FILES_H */
