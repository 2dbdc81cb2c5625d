/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The syntax tree of a filter expression, and the other types that the filter's stages share. */

#ifndef FILTER_EXPRESSION_H
#define FILTER_EXPRESSION_H

#include "filter/field_ref.h"

/* The order matters: the stages test for ranges of operators. */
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
	/* The operands. A unary operator has only `left`. */
	const struct expr_node *left, *right;
	/* For OP_CONSTANT. A string is a glob pattern, and keeps its backslashes. */
	struct ctf_value constant;
	/* For OP_FIELD. */
	struct field_ref *field;
};

struct expression {
	const struct expr_node *root;
	/* The `field` of every OP_FIELD node. */
	struct field_ref **fields;
	size_t field_count;
};

/*
 * Three-valued logic, as in SQL: a condition on a missing field is unknown. The order makes AND the
 * minimum, and OR the maximum.
 */
enum filter_result {
	FILTER_FALSE,
	FILTER_UNKNOWN,
	FILTER_TRUE
};

/* Describes a column, for a filter on rows instead of event records. */
struct filter_column {
	const char *name;
	bool is_text;
	/* If not NULL, the only strings that the column can hold. NULL elements are ignored. */
	const char *const *labels;
	size_t label_count;
};

#endif /* FILTER_EXPRESSION_H */
