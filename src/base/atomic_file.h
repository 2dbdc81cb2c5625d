/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A file that gets its name only once it is whole. */

#ifndef BASE_ATOMIC_FILE_H
#define BASE_ATOMIC_FILE_H

#include "base/text.h"

/* `fill` gets the name of an empty file. That is removed if it fails, or if a signal ends the
 * process. */
bool atomic_file_write(const char *path,
		       bool (*fill)(const char *temp_path, void *arg, struct errmsg *errmsg),
		       void *arg, struct errmsg *errmsg);

/* For a file that is true only while this process lives. `path` must last as long. */
void atomic_file_remove_on_signal(const char *path);

#endif /* BASE_ATOMIC_FILE_H */
