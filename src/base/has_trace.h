/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a directory holds a trace, without reading any. */

#ifndef BASE_HAS_TRACE_H
#define BASE_HAS_TRACE_H

#include <stdbool.h>

/*
 * Gives up after some thousands of files. Passes over the directories in it whose names
 * start with `except`, unless that is NULL.
 */
bool directory_has_trace(const char *directory, const char *except);

#endif /* BASE_HAS_TRACE_H */
