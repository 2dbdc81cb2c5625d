/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Selects event records, or rows of a table, for --where and --event. A filter is an expression in
 * the syntax of LTTng's filters, applied to a recorded trace.
 *
 * This is the interface to the stages. filter/parse.h builds a syntax tree (filter/expression.h).
 * Binding looks up its field names (filter/field_ref.h) and checks its comparisons
 * (filter/typecheck.h). filter/evaluate.h then evaluates it.
 */

#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/expression.h"

struct ctf_merge;

/* A mask of this many bits cannot equal FILTER_REJECTED. */
#define FILTER_CONJUNCTS_MAX 31

struct filter {
	struct arena arena;
	/* The source text. */
	const char *text;
	struct expression expression;
	/* The operands of the top-level && operators, or else the whole expression. */
	const struct expr_node *conjuncts[FILTER_CONJUNCTS_MAX];
	size_t conjunct_count;
};

/* Returns NULL on a syntax error. Bind the result to a trace or to columns before evaluating it. */
struct filter *filter_parse(const char *text, struct errmsg *errmsg);

/*
 * Binds the field names to the trace's event classes. Fails if no class has one of the fields, or
 * if a field is compared with a constant that it can never equal.
 */
bool filter_bind(struct filter *filter, const struct ctf_trace *trace, struct errmsg *errmsg);

/* Returns false if no event record of the class can pass, because it lacks a required field. */
bool filter_may_pass(const struct filter *filter, const struct ctf_event_class *class);

/* A NULL filter passes every event record. Threads may share a filter. */
enum filter_result filter_evaluate(const struct filter *filter, const struct ctf_event *event);

/*
 * For a filter on a pair of event records. Returns a bit for each conjunct that is unknown for this
 * event record, or FILTER_REJECTED if any conjunct is false.
 */
#define FILTER_REJECTED UINT32_MAX
uint32_t filter_unknown_conjuncts(const struct filter *filter, const struct ctf_event *event);

/* Whether each conjunct can be true for some event class marked in `classes`, by `index`. */
bool filter_conjuncts_may_pass(const struct filter *filter, const struct ctf_trace *trace,
			       const bool *classes);

/* For a filter on rows: binds the field names to columns. `cells` has a value for each column. */
bool filter_bind_columns(struct filter *filter, const struct filter_column *columns, size_t count,
			 struct errmsg *errmsg);
bool filter_passes_row(const struct filter *filter, const struct ctf_value *cells);

void filter_free(struct filter *filter);

/* Returns the merge's next event record that passes, or NULL at the end. */
const struct ctf_event *filter_next(const struct filter *filter, struct ctf_merge *merge);

/*
 * Marks in `classes`, by `index`, the event classes whose name matches one of the comma-separated
 * glob patterns. If a pattern matches none, it fails and suggests the nearest name.
 */
bool filter_select_classes(const struct ctf_trace *trace, const char *patterns, bool *classes,
			   struct errmsg *errmsg);

#endif /* FILTER_FILTER_H */
