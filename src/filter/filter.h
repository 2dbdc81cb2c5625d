/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* --where: LTTng's filter expressions, applied to a trace that has been recorded. */

#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/expression.h"

#define FILTER_CONJUNCTS_MAX 31

struct filter {
	struct arena arena;
	/* As it was given. */
	const char *text;
	struct expression expression;
	/* What && joins at the top, or the whole. */
	const struct expr_node *conjuncts[FILTER_CONJUNCTS_MAX];
	size_t conjunct_count;
};

/* Returns NULL if the text is no expression. */
struct filter *filter_parse(const char *text, struct errmsg *errmsg);

/* Fails if no class has one of its fields, or if one is compared with what it can never be. */
bool filter_bind(struct filter *filter, const struct ctf_trace *trace, struct errmsg *errmsg);

/* False if every event of the class lacks a field that passing needs. */
bool filter_may_pass(const struct filter *filter, const struct ctf_event_class *class);

/* With no filter, every event passes. Threads may share a filter. */
enum filter_result filter_judge(const struct filter *filter, const struct ctf_event *event);

/* For a filter over two events. Returns a bit for each part that this one leaves unknown. */
#define FILTER_FAILED UINT32_MAX
uint32_t filter_open_parts(const struct filter *filter, const struct ctf_event *event);

/* Whether each part can be true of one of `classes`, which is by index. */
bool filter_parts_may_pass(const struct filter *filter, const struct ctf_trace *trace,
			   const bool *classes);

bool filter_bind_columns(struct filter *filter, const struct filter_column *columns, size_t count,
			 struct errmsg *errmsg);
bool filter_passes_row(const struct filter *filter, const struct ctf_value *cells);

void filter_free(struct filter *filter);

/* Returns the next event in order of time that passes, or NULL. */
struct ctf_merge;
const struct ctf_event *filter_next(const struct filter *filter, struct ctf_merge *merge);

/*
 * Marks in `classes` those whose name fits a pattern of the list, which has commas. Fails, with
 * the nearest name, if a pattern fits none.
 */
bool classes_named(const struct ctf_trace *trace, const char *patterns, bool *classes,
		   struct errmsg *errmsg);

#endif /* FILTER_FILTER_H */
