/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Refuses a comparison that no value could satisfy. */

#ifndef FILTER_TYPECHECK_H
#define FILTER_TYPECHECK_H

#include "filter/expression.h"

bool typecheck_for_events(const struct expr_node *root, const struct ctf_trace *trace,
			  struct errmsg *errmsg);
bool typecheck_for_rows(const struct expr_node *root, const struct filter_column *columns,
			struct errmsg *errmsg);

#endif /* FILTER_TYPECHECK_H */
