/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the first wrapper on a node hands to the recorder that it starts. No part is a pointer. */

#ifndef RECORD_PROTOCOL_RECORDER_CONFIG_H
#define RECORD_PROTOCOL_RECORDER_CONFIG_H

#include "record/protocol/settings.h"
#include "record/protocol/trace_dir.h"

/* With LTTng's own 3 s, a process on a crowded node could start before it is traced. */
#define REGISTER_TIMEOUT_MS "30000"

#define JOB_ID_SIZE 17
#define SOCKET_NAME_SIZE 32

struct recorder_config {
	struct record_settings settings;
	struct trace_dir directory;
	char job_id[JOB_ID_SIZE], socket_name[SOCKET_NAME_SIZE];
	/* Without its arguments, which may hold secrets. */
	char command[NAME_MAX + 1];
	/* The file of libefa_notes.so. */
	char emitter_path[PATH_MAX];
};

/* The recorder finds the order on its standard input, and its listening socket here. */
#define RECORDER_LISTENER_FD 3

#endif /* RECORD_PROTOCOL_RECORDER_CONFIG_H */
