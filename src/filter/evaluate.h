/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Evaluates a bound expression, for an event record or for a row. */

#ifndef FILTER_EVALUATE_H
#define FILTER_EVALUATE_H

#include "filter/expression.h"

enum filter_result evaluate_on_event(const struct expr_node *node, const struct ctf_event *event);
enum filter_result evaluate_on_row(const struct expr_node *node, const struct ctf_value *cells);

/* Whether `node` can be known and equal to `truth`, given which fields the event class has. */
bool may_evaluate_to(const struct expr_node *node, const struct ctf_event_class *class, bool truth);

#endif /* FILTER_EVALUATE_H */
