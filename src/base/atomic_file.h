/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes a file under a temporary name, and renames it once it is complete. */

#ifndef BASE_ATOMIC_FILE_H
#define BASE_ATOMIC_FILE_H

#include "base/text.h"

/* `fill` writes to an empty temporary file, which is removed on failure or on a fatal signal. */
bool atomic_file_write(const char *path,
		       bool (*fill)(const char *temp_path, void *arg, struct errmsg *errmsg),
		       void *arg, struct errmsg *errmsg);

/* Removes `path` too if SIGHUP, SIGINT or SIGTERM ends the process. The string is not copied. */
void atomic_file_remove_on_signal(const char *path);

#endif /* BASE_ATOMIC_FILE_H */
