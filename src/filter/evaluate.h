/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Evaluates an expression. */

#ifndef FILTER_EVALUATE_H
#define FILTER_EVALUATE_H

#include "filter/expression.h"

enum verdict_on_event evaluate_on_event(const struct term *term, const struct ctf_event *event);
enum verdict_on_event evaluate_on_row(const struct term *term, const struct ctf_value *cells);

/* Whether the term can be known, and then be true or false as `truth` says. */
bool may_evaluate_to(const struct term *term, const struct ctf_event_class *class, bool truth);

#endif /* FILTER_EVALUATE_H */
