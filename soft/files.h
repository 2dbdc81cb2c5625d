/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The device's files in /dev/shm, and the removal of those that a killed process left.
 *
 * efa-soft.UID.ID/		a process's directory
 *	home			struct soft_process_shm, locked with fcntl() while the process lives
 *	GID_QPN			the mailbox of each of its queue pairs
 *	sys/			its sysfs
 * efa-soft.GID_QPN		a second link to a mailbox: how peers find it
 */

#ifndef SOFT_FILES_H
#define SOFT_FILES_H

#include <sys/types.h>

#include "address.h"

#define SOFT_PATH_SIZE 192
#define SOFT_PROCESS_FILE "home"

struct soft_path {
	char text[SOFT_PATH_SIZE];
};

/* The path of `name`, which may be "", in the directory of process `id`. */
struct soft_path soft_path_in(uint64_t id, const char *name);

/* Creates a directory, and returns the descriptor of its locked home file, or -1. */
int soft_directory_create(uint64_t *id);

/* Removes a directory whose lock the caller has, and frees its queue pairs' numbers. */
void soft_directory_remove(uint64_t id);

/* Removes the directories of this user's dead processes. Never opens that of `own_id`. */
void soft_directories_reclaim(uint64_t own_id);

/* Gives the file `draft` in directory `id` an address. Returns 0, or EEXIST if that is taken. */
int soft_qp_file_publish(uint64_t id, const char *temp_name, const struct soft_address *address);
void soft_qp_file_remove(uint64_t id, const struct soft_address *address);
struct soft_path soft_qp_file_path(const struct soft_address *address);

/* Maps a file of this user's. `locker`, unless NULL, receives the pid that has it locked, or 0. */
void *soft_file_map(const char *path, size_t size, pid_t *locker);

#endif /* SOFT_FILES_H */
