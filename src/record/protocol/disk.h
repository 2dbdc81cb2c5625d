/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* File system helpers: creating, walking and removing directory trees, and their free space. */

#ifndef RECORD_PROTOCOL_DISK_H
#define RECORD_PROTOCOL_DISK_H

#include <fts.h>
#include <stdint.h>

/* Like mkdir -p. Changes `path` during the call. Returns 0 or an errno. */
int disk_make_directories(char *path);

/* Like rm -r. */
void disk_remove_tree(const char *path);

/* Calls `visit` for each directory and regular file at or under `path`. Follows no link. */
void disk_walk(const char *path, void (*visit)(const FTSENT *file, void *arg), void *arg);

/*
 * Gives everything at or under `path` the permissions of the directory `reference`. Files get them
 * without the execute bits.
 */
void disk_copy_permissions(const char *path, const char *reference);

/* Returns the bytes that are free to this user, or UINT64_MAX if that is not known. */
uint64_t disk_free_bytes(const char *directory);

#endif /* RECORD_PROTOCOL_DISK_H */
