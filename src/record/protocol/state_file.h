/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The files in DIR/.efa-trace/JOB, through which a job's nodes agree. They need no
 * lock, which many shared file systems lack: only that a name is created once.
 *
 *	rank.N			a wrapper of that rank has been here
 *	said.TOPIC		a message has been printed
 *	node.NODE, live.NODE	see nodes.h
 *	socket.HASH		see socket_file.h
 *	sums.NODE		see bulletin.h
 *	snapshot.N, saved.N.NODE, unsaved.N.NODE	see requests.h
 */

#ifndef RECORD_PROTOCOL_STATE_FILE_H
#define RECORD_PROTOCOL_STATE_FILE_H

#include <stddef.h>

#include "record/protocol/trace_dir.h"

#define STATE_DIRECTORY ".efa-trace"

/* The name of one such file. */
struct state_file {
	char path[PATH_MAX + NAME_MAX + 1];
};

struct state_file state_file(const struct trace_dir *directory, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Fails with EEXIST if the file is there. On a full disk it may succeed, and leave it empty. */
bool state_file_create(struct state_file file, const void *content, size_t size);

/* In place, since that still works on a full disk. */
void state_file_rewrite(struct state_file file, const void *content, size_t size);

/* Returns whether the file has that many bytes. Otherwise `content` is zeros. */
bool state_file_read(struct state_file file, void *content, size_t size);

/* Sees at once what another node has made, even over NFS. */
bool state_file_exists(const struct trace_dir *directory, struct state_file file);

/* Calls `visit` with the rest of each name that has the prefix, until it returns true. */
bool state_file_each(const struct trace_dir *directory, const char *prefix,
		     bool (*visit)(const struct trace_dir *, const char *rest, void *), void *arg);

#endif /* RECORD_PROTOCOL_STATE_FILE_H */
