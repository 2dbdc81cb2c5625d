/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Rejects a comparison of a field with a constant that the field can never equal: a number with a
 * string, or an enumeration with a label that it lacks. The fields must already be bound.
 */

#ifndef FILTER_TYPECHECK_H
#define FILTER_TYPECHECK_H

#include "filter/expression.h"

bool typecheck_for_events(const struct expr_node *root, const struct ctf_trace *trace,
			  struct errmsg *errmsg);
bool typecheck_for_rows(const struct expr_node *root, const struct filter_column *columns,
			struct errmsg *errmsg);

#endif /* FILTER_TYPECHECK_H */
