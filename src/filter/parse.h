/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses an expression. */

#ifndef FILTER_PARSE_H
#define FILTER_PARSE_H

#include "filter/expression.h"

bool parse_expression(struct expression *expression, struct arena *arena, const char *text,
		      struct errmsg *errmsg);

#endif /* FILTER_PARSE_H */
