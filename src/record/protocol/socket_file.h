/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A recorder's second socket, which is a file in the state directory. The abstract socket belongs
 * to one network namespace, whereas this one can be reached from outside a job's container too.
 */

#ifndef RECORD_PROTOCOL_SOCKET_FILE_H
#define RECORD_PROTOCOL_SOCKET_FILE_H

#include "record/protocol/trace_dir.h"

/* `name` is the node's name. Returns a listening socket, or -1. */
int socket_file_listen(const struct trace_dir *directory, const char *name);
void socket_file_remove(const struct trace_dir *directory, const char *name);

/* Connects the socket `fd`. Returns false, with errno set, if that fails. */
bool socket_file_connect(int fd, const struct trace_dir *directory, const char *name);

#endif /* RECORD_PROTOCOL_SOCKET_FILE_H */
