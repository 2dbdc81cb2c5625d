/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses the text of a filter expression into a syntax tree. */

#ifndef FILTER_PARSE_H
#define FILTER_PARSE_H

#include "filter/expression.h"

/* `expression` must be zeroed, and its nodes go in `arena`. Returns false on a syntax error. */
bool parse_expression(struct expression *expression, struct arena *arena, const char *text,
		      struct errmsg *errmsg);

#endif /* FILTER_PARSE_H */
