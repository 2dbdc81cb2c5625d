/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The paths of the directory that a job records in. client/output_dir.c fills them in. */

#ifndef RECORD_PROTOCOL_TRACE_DIR_H
#define RECORD_PROTOCOL_TRACE_DIR_H

#include <limits.h>
#include <stdbool.h>

struct trace_dir {
	/* Its real name, and the name to show the user. */
	char path[PATH_MAX], display_path[PATH_MAX];
	/* Where the job's processes leave word for each other. */
	char state_path[PATH_MAX];
	/* The directory that was asked for is an earlier run's. */
	bool has_run_suffix;
};

#endif /* RECORD_PROTOCOL_TRACE_DIR_H */
