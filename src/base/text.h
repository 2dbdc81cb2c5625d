/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* String helpers: error messages, shell quoting, human-readable sizes and durations, and lists. */

#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* Why something failed, for the caller to print or to pass on. */
struct errmsg {
	char text[1024];
};

/* Always returns false, so that a caller can `return errmsg_set(...)`. */
bool errmsg_set(struct errmsg *errmsg, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Copies `text`. Returns false if it had to be truncated. */
#define text_copy(array, text) text_copy_into(array, sizeof(array), text)
bool text_copy_into(char *buffer, size_t size, const char *text);

/* Returns `text` in single quotes, as one shell word. The caller frees it. */
char *text_quote(const char *text);

/* Like text_quote(), but adds no quotes if none are needed. */
char *text_shell_word(const char *text);

/* Such as "1.5 MiB". */
struct size_text {
	char text[16];
};
struct size_text text_size(uint64_t bytes);

/* Three significant digits and a unit, such as "12.5 us". */
struct duration_text {
	char text[32];
};
struct duration_text duration_text(int64_t ns);

static inline const char *plural(uint64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

/* Returns a formatted string for the caller to free. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whether `item` is an element of `list`, which is split at any character of `separators`. */
bool text_list_has(const char *list, const char *separators, const char *item);

/* Appends `item` unless it is present. `*list` is a heap string, and is reallocated. */
void text_list_add(char **list, const char *separators, const char *item);

#endif /* BASE_TEXT_H */
