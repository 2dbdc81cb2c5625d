/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* LTTng's patterns. */

#ifndef FILTER_GLOB_H
#define FILTER_GLOB_H

#include <stdbool.h>
#include <stddef.h>

/* As in LTTng: `*` stands for any text, and a backslash keeps the next character as it is. */
bool glob_matches(const char *pattern, size_t pattern_len, const char *text, size_t len);

#endif /* FILTER_GLOB_H */
