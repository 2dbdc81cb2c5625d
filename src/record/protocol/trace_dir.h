/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The paths of the directory that a job records in. client/output_dir.c fills them in. */

#ifndef RECORD_PROTOCOL_TRACE_DIR_H
#define RECORD_PROTOCOL_TRACE_DIR_H

#include <limits.h>
#include <stdbool.h>

struct trace_dir {
	/* The absolute path, without symbolic links. */
	char path[PATH_MAX];
	/* The path to show the user, based on what was given to -o. */
	char display_path[PATH_MAX];
	/* The job's state directory; see state_file.h. */
	char state_path[PATH_MAX];
	/* The path ends in .2, .3 and so on, since the one asked for holds an earlier run. */
	bool has_run_suffix;
};

#endif /* RECORD_PROTOCOL_TRACE_DIR_H */
