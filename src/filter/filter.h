/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* --where: LTTng's filter expressions, applied to a trace that has been recorded. */

#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/reference.h"

#define FILTER_TERMS_MAX 4096
#define FILTER_NESTING_MAX 64
#define FILTER_PARTS_MAX 31

enum operation {
	OP_CONSTANT,
	OP_FIELD,
	OP_PLUS,
	OP_MINUS,
	OP_NOT,
	OP_INVERT,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_BIT_AND,
	OP_BIT_XOR,
	OP_BIT_OR,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_AND,
	OP_OR,
};

struct term {
	enum operation operation;
	const struct term *left, *right;
	/* A text is a pattern, with its backslashes. */
	struct ctf_value constant;
	struct reference *field;
};

struct filter {
	struct arena arena;
	/* As it was given. */
	const char *text;
	const struct term *root;
	struct reference **fields;
	size_t field_count;
	/* What && joins at the top, or the whole. */
	const struct term *parts[FILTER_PARTS_MAX];
	size_t part_count;
};

/* A condition on a field that the event lacks is unknown, as with NULL in SQL. */
enum verdict_on_event {
	FAILS,
	UNKNOWN,
	PASSES
};

/* Returns NULL if the text is no expression. */
struct filter *filter_parse(const char *text, struct errmsg *errmsg);

/* Fails if no class has one of its fields, or if one is compared with what it can never be. */
bool filter_bind(struct filter *filter, const struct ctf_trace *trace, struct errmsg *errmsg);

/* False if every event of the class lacks a field that passing needs. */
bool filter_may_pass(const struct filter *filter, const struct ctf_event_class *class);

/* With no filter, every event passes. Threads may share a filter. */
enum verdict_on_event filter_judge(const struct filter *filter, const struct ctf_event *event);

/* For a filter over two events. Returns a bit for each part that this one leaves unknown. */
#define FILTER_FAILED UINT32_MAX
uint32_t filter_open_parts(const struct filter *filter, const struct ctf_event *event);

/* Whether each part can be true of one of `classes`, which is by index. */
bool filter_parts_may_pass(const struct filter *filter, const struct ctf_trace *trace,
			   const bool *classes);

/* For rows in place of events. */
struct filter_column {
	const char *name;
	bool is_text;
	/* If not NULL, the only texts that it has, of which some may be NULL. */
	const char *const *labels;
	size_t label_count;
};
bool filter_bind_columns(struct filter *filter, const struct filter_column *columns, size_t count,
			 struct errmsg *errmsg);
bool filter_passes_row(const struct filter *filter, const struct ctf_value *cells);

void filter_free(struct filter *filter);

/* Returns the next event in order of time that passes, or NULL. */
struct ctf_merge;
const struct ctf_event *filter_next(const struct filter *filter, struct ctf_merge *merge);

#endif /* FILTER_FILTER_H */
