/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The syntax tree of an expression. */

#ifndef FILTER_EXPRESSION_H
#define FILTER_EXPRESSION_H

#include "filter/reference.h"

enum expr_op {
	OP_CONSTANT,
	OP_FIELD,
	OP_PLUS,
	OP_MINUS,
	OP_NOT,
	OP_BIT_NOT,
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
	OP_NOT_EQUAL,
	OP_AND,
	OP_OR,
};

struct expr_node {
	enum expr_op op;
	const struct expr_node *left, *right;
	/* A text is a pattern, with its backslashes. */
	struct ctf_value constant;
	struct reference *field;
};

struct expression {
	const struct expr_node *root;
	struct reference **fields;
	size_t field_count;
};

/* A condition on a field that the event lacks is unknown, as with NULL in SQL. */
enum filter_result {
	FILTER_FALSE,
	FILTER_UNKNOWN,
	PASSES
};

/* For rows in place of events. */
struct filter_column {
	const char *name;
	bool is_text;
	/* If not NULL, the only texts that it has, of which some may be NULL. */
	const char *const *labels;
	size_t label_count;
};

#endif /* FILTER_EXPRESSION_H */
