/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The configuration that the first wrapper on a node sends to the recorder that it starts. It is
 * sent as raw bytes, so no member may be a pointer.
 *
 * After that, the processes of one node talk through the messages of ipc/message.h. Different nodes
 * talk only through the files of state_file.h.
 */

#ifndef RECORD_PROTOCOL_RECORDER_CONFIG_H
#define RECORD_PROTOCOL_RECORDER_CONFIG_H

#include "record/protocol/settings.h"
#include "record/protocol/trace_dir.h"

/*
 * For LTTNG_UST_REGISTER_TIMEOUT. With the default 3 s, a process on a busy node could start
 * untraced.
 */
#define REGISTER_TIMEOUT_MS "30000"

#define JOB_ID_SIZE 17
#define SOCKET_NAME_SIZE 32

struct recorder_config {
	struct record_settings settings;
	struct trace_dir directory;
	char job_id[JOB_ID_SIZE];
	/* The name of the recorder's abstract socket. */
	char socket_name[SOCKET_NAME_SIZE];
	/* The command's name, without its arguments, which may hold secrets. */
	char command[NAME_MAX + 1];
	/* The path of libefa_notes.so. */
	char emitter_path[PATH_MAX];
};

/*
 * The recorder inherits its listening socket as this descriptor, and reads the config from stdin.
 */
#define RECORDER_LISTENER_FD 3

#endif /* RECORD_PROTOCOL_RECORDER_CONFIG_H */
