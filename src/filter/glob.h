/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Matches strings against LTTng's glob patterns. */

#ifndef FILTER_GLOB_H
#define FILTER_GLOB_H

#include <stdbool.h>
#include <stddef.h>

/* `*` matches any sequence of characters, and a backslash escapes the next character. */
bool glob_matches(const char *pattern, size_t pattern_len, const char *text, size_t len);

#endif /* FILTER_GLOB_H */
