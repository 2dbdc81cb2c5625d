/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A recursive interpreter. VALUE_NONE stands for an unknown value, and propagates upwards. */

#include "config.h"

#include "filter/evaluate.h"

#include <sys/param.h>

#include "base/compare.h"
#include "filter/glob.h"

static const struct ctf_value unknown;

/* What the expression is evaluated on. Exactly one member is set. */
struct expr_input {
	const struct ctf_event *event;
	const struct ctf_value *cells;
};

static bool may_be_known(const struct expr_node *node, const struct ctf_event_class *class)
{
	if (!node)
		return true;
	if (node->field)
		return field_ref_is_in(node->field, class);
	if (node->op >= OP_AND)
		return may_be_known(node->left, class) || may_be_known(node->right, class);
	return may_be_known(node->left, class) && may_be_known(node->right, class);
}

bool may_evaluate_to(const struct expr_node *node, const struct ctf_event_class *class, bool truth)
{
	if (node->op == OP_NOT)
		return may_evaluate_to(node->left, class, !truth);
	if (node->op < OP_AND)
		return may_be_known(node, class);
	if ((node->op == OP_AND) == truth)
		return may_evaluate_to(node->left, class, truth) &&
		       may_evaluate_to(node->right, class, truth);
	return may_evaluate_to(node->left, class, truth) ||
	       may_evaluate_to(node->right, class, truth);
}

static bool is_number(const struct ctf_value *value)
{
	return value_is_integer(value) || value->kind == VALUE_REAL;
}

/* On x86-64 and AArch64, a long double holds every 64-bit integer exactly. */
static long double to_long_double(const struct ctf_value *value)
{
	if (value->kind == VALUE_REAL)
		return value->real;
	return value->kind == VALUE_SIGNED ? (long double)(int64_t)value->integer :
					     (long double)value->integer;
}

static enum filter_result truth_of(const struct ctf_value *value)
{
	if (!is_number(value))
		return FILTER_UNKNOWN;
	return (value->kind == VALUE_REAL ? value->real != 0 : value->integer != 0) ? FILTER_TRUE :
										      FILTER_FALSE;
}

static struct ctf_value value_of_truth(enum filter_result truth)
{
	return truth == FILTER_UNKNOWN ? unknown : value_signed(truth == FILTER_TRUE);
}

static bool has_label(const struct ctf_value *value, const struct ctf_value *pattern)
{
	const struct ctf_range_set *labels = &value->fc->mappings;

	for (size_t i = 0; i < labels->count; i++)
		if (ctf_in_range(&labels->items[i], value->integer) &&
		    glob_matches(pattern->text, pattern->len, labels->items[i].label,
				 strlen(labels->items[i].label)))
			return true;
	return false;
}

/* LTTng compares all integers as signed 64 bits, so there -1 equals a field with all bits set. */
static enum filter_result are_equal(const struct ctf_value *a, const struct ctf_value *b,
				    bool b_is_pattern)
{
	bool equal;

	if (value_is_integer(a) && value_is_integer(b))
		equal = a->integer == b->integer;
	else if (is_number(a) && is_number(b))
		equal = to_long_double(a) == to_long_double(b);
	else if (a->kind == VALUE_TEXT && b->kind == VALUE_TEXT)
		equal = b_is_pattern ? glob_matches(b->text, b->len, a->text, a->len) :
				       a->len == b->len && !memcmp(a->text, b->text, a->len);
	else if (value_is_integer(a) && a->fc && a->fc->is_enum && b->kind == VALUE_TEXT)
		equal = has_label(a, b);
	else
		return FILTER_UNKNOWN;
	return equal ? FILTER_TRUE : FILTER_FALSE;
}

static struct ctf_value compare(enum expr_op op, const struct ctf_value *a,
				const struct ctf_value *b)
{
	long double left = 0, right = 0;

	if (is_number(a) && is_number(b)) {
		left = to_long_double(a);
		right = to_long_double(b);
	} else if (a->kind == VALUE_TEXT && b->kind == VALUE_TEXT) {
		left = memcmp(a->text, b->text, MIN(a->len, b->len)) ?: COMPARE(a->len, b->len);
	} else {
		return unknown;
	}
	return value_signed(op == OP_LESS	? left < right :
			    op == OP_LESS_EQUAL ? left <= right :
			    op == OP_GREATER	? left > right :
						  left >= right);
}

/* As in LTTng, the result is signed. */
static struct ctf_value combine_bits(enum expr_op op, const struct ctf_value *a,
				     const struct ctf_value *b)
{
	if (!value_is_integer(a) || !value_is_integer(b) ||
	    (op <= OP_SHIFT_RIGHT && b->integer > 63))
		return unknown;
	switch (op) {
	case OP_SHIFT_LEFT:
		return value_signed(a->integer << b->integer);
	case OP_SHIFT_RIGHT:
		return value_signed(a->integer >> b->integer);
	case OP_BIT_AND:
		return value_signed(a->integer & b->integer);
	case OP_BIT_XOR:
		return value_signed(a->integer ^ b->integer);
	default:
		return value_signed(a->integer | b->integer);
	}
}

static struct ctf_value apply_unary(enum expr_op op, const struct ctf_value *value)
{
	if (op == OP_NOT)
		return value_of_truth(FILTER_TRUE - truth_of(value));
	if (op == OP_BIT_NOT)
		return value_is_integer(value) ? value_signed(~value->integer) : unknown;
	if (!is_number(value))
		return unknown;
	if (op == OP_PLUS)
		return *value;
	return value->kind == VALUE_REAL ?
		       (struct ctf_value){ .kind = VALUE_REAL, .real = -value->real } :
		       value_signed(-value->integer);
}

/*
 * Only a field node can produce a converted string, so two scratch buffers suffice: one for each
 * side of a comparison.
 */
static struct ctf_value evaluate(const struct expr_node *node, const struct expr_input *input,
				 struct buffer scratch[2], int side)
{
	enum expr_op op = node->op;
	struct ctf_value left, right;
	enum filter_result truth, other;

	if (op == OP_CONSTANT)
		return node->constant;
	if (op == OP_FIELD)
		return input->cells ? input->cells[node->field->column] :
				      field_ref_value(node->field, input->event, &scratch[side]);
	left = evaluate(node->left, input, scratch, 0);
	if (!node->right)
		return apply_unary(op, &left);
	if (op >= OP_AND) {
		truth = truth_of(&left);
		if (truth == (op == OP_AND ? FILTER_FALSE : FILTER_TRUE))
			return value_of_truth(truth);
		right = evaluate(node->right, input, scratch, 1);
		other = truth_of(&right);
		return value_of_truth(op == OP_AND ? MIN(truth, other) : MAX(truth, other));
	}
	right = evaluate(node->right, input, scratch, 1);
	if (op <= OP_BIT_OR)
		return combine_bits(op, &left, &right);
	if (op < OP_EQUAL)
		return compare(op, &left, &right);
	truth = node->left->op == OP_CONSTANT ?
			are_equal(&right, &left, true) :
			are_equal(&left, &right, node->right->op == OP_CONSTANT);
	return value_of_truth(op == OP_EQUAL ? truth : FILTER_TRUE - truth);
}

static enum filter_result evaluate_condition(const struct expr_node *node, struct expr_input input)
{
	struct buffer scratch[2] = { 0 };
	struct ctf_value value = evaluate(node, &input, scratch, 0);

	if (scratch[0].data || scratch[1].data) {
		buffer_free(&scratch[0]);
		buffer_free(&scratch[1]);
	}
	return truth_of(&value);
}

enum filter_result evaluate_on_event(const struct expr_node *node, const struct ctf_event *event)
{
	return evaluate_condition(node, (struct expr_input){ .event = event });
}

enum filter_result evaluate_on_row(const struct expr_node *node, const struct ctf_value *cells)
{
	return evaluate_condition(node, (struct expr_input){ .cells = cells });
}
