/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A quick test for a CTF trace under a directory, which parses nothing. */

#ifndef BASE_HAS_TRACE_H
#define BASE_HAS_TRACE_H

#include <stdbool.h>

/*
 * Returns false after 10,000 entries. Unless `except` is NULL, it skips the direct subdirectories
 * whose names start with `except`.
 */
bool directory_has_trace(const char *directory, const char *except);

#endif /* BASE_HAS_TRACE_H */
