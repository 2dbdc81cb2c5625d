/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Escapes text from a trace, so that it cannot control a terminal, a parser or a shell. */

#ifndef FORMAT_ESCAPE_H
#define FORMAT_ESCAPE_H

#include <stdbool.h>

#include "base/buffer.h"

/* For the inside of a C string literal, as babeltrace2 escapes it. */
void escape_for_c(const char *text, size_t len, struct buffer *out);

/* Escapes only the control characters, including those beyond ASCII. */
void escape_for_terminal(const char *text, size_t len, struct buffer *out);

/* Whether a byte is printable ASCII that needs no escape in a JSON string. */
static inline bool is_plain_in_json(unsigned char c)
{
	return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
}

/* Adds the quotes too. A byte that is not valid UTF-8 becomes U+FFFD. */
void escape_for_json(const char *text, size_t len, struct buffer *out);

/*
 * Adds quotes if they are needed. Text that a spreadsheet would run as a formula gets a ' in front.
 */
void escape_for_csv(const char *text, size_t len, struct buffer *out);

/* Returns a path as one shell word that no command takes for an option. The caller frees it. */
char *escape_directory(const char *directory);

#endif /* FORMAT_ESCAPE_H */
