/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state files in DIR/.efa-trace/JOB, through which a job's nodes coordinate. They need no
 * locks, which many shared file systems lack, but only that O_EXCL creates a name once.
 *
 *	rank.N			a wrapper of that rank has started
 *	said.TOPIC		a message has been printed
 *	node.NODE, live.NODE	see node_registry.h
 *	socket.HASH		see socket_file.h
 *	sums.NODE		see node_stats.h
 *	snapshot.N, saved.N.NODE, unsaved.N.NODE	see snapshot_request.h
 */

#ifndef RECORD_PROTOCOL_STATE_FILE_H
#define RECORD_PROTOCOL_STATE_FILE_H

#include <stddef.h>

#include "record/protocol/trace_dir.h"

#define STATE_DIRECTORY ".efa-trace"

/* The path of one state file. */
struct state_file {
	char path[PATH_MAX + NAME_MAX + 1];
};

struct state_file state_file(const struct trace_dir *directory, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Fails with EEXIST if the file exists. On a full disk it may succeed, and leave the file empty. */
bool state_file_create(struct state_file file, const void *content, size_t size);

/* Overwrites the file in place, since that still works on a full disk. */
void state_file_rewrite(struct state_file file, const void *content, size_t size);

/* Returns whether the file has at least `size` bytes. If not, zeroes `content`. */
bool state_file_read(struct state_file file, void *content, size_t size);

/* Sees a file at once that another node has created, even over NFS. */
bool state_file_exists(const struct trace_dir *directory, struct state_file file);

/*
 * Calls `visit` with the rest of each name that starts with `prefix`. Stops, and returns true, as
 * soon as `visit` returns true.
 */
bool state_file_each(const struct trace_dir *directory, const char *prefix,
		     bool (*visit)(const struct trace_dir *, const char *rest, void *), void *arg);

#endif /* RECORD_PROTOCOL_STATE_FILE_H */
