/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps text from a trace from meaning anything to whatever reads our output. */

#ifndef FORMAT_ESCAPE_H
#define FORMAT_ESCAPE_H

#include "base/buffer.h"

/* For the inside of a C string, in the way of babeltrace2. */
void escape_for_c(const char *text, size_t len, struct buffer *out);

/* The same, but only the control characters, with those beyond ASCII. */
void escape_for_terminal(const char *text, size_t len, struct buffer *out);

/* With its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void escape_for_json(const char *text, size_t len, struct buffer *out);

/* With quotes if it needs them. What a spreadsheet would take for a formula gets a ' in front. */
void escape_for_csv(const char *text, size_t len, struct buffer *out);

/* Returns it as one word for a shell, which no command takes for an option. The caller frees it. */
char *escape_directory(const char *directory);

#endif /* FORMAT_ESCAPE_H */
