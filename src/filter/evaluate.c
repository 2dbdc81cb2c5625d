/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Works an expression out for one event. */

#include "config.h"

#include "filter/evaluate.h"

#include <sys/param.h>

#include "base/compare.h"
#include "filter/glob.h"

static const struct ctf_value unknown;

/* One of the two. */
struct subject {
	const struct ctf_event *event;
	const struct ctf_value *cells;
};

static bool may_be_known(const struct term *term, const struct ctf_event_class *class)
{
	if (!term)
		return true;
	if (term->field)
		return reference_is_in(term->field, class);
	if (term->operation >= OP_AND)
		return may_be_known(term->left, class) || may_be_known(term->right, class);
	return may_be_known(term->left, class) && may_be_known(term->right, class);
}

bool may_evaluate_to(const struct term *term, const struct ctf_event_class *class, bool truth)
{
	if (term->operation == OP_NOT)
		return may_evaluate_to(term->left, class, !truth);
	if (term->operation < OP_AND)
		return may_be_known(term, class);
	if ((term->operation == OP_AND) == truth)
		return may_evaluate_to(term->left, class, truth) &&
		       may_evaluate_to(term->right, class, truth);
	return may_evaluate_to(term->left, class, truth) ||
	       may_evaluate_to(term->right, class, truth);
}

static bool is_number(const struct ctf_value *value)
{
	return value_is_integer(value) || value->kind == VALUE_REAL;
}

/* Wide enough, on x86-64 and on Arm, to hold any integer exactly. */
static long double magnitude(const struct ctf_value *value)
{
	if (value->kind == VALUE_REAL)
		return value->real;
	return value->kind == VALUE_SIGNED ? (long double)(int64_t)value->integer :
					     (long double)value->integer;
}

static enum verdict_on_event truth_of(const struct ctf_value *value)
{
	if (!is_number(value))
		return UNKNOWN;
	return (value->kind == VALUE_REAL ? value->real != 0 : value->integer != 0) ? PASSES :
										      FAILS;
}

static struct ctf_value value_of_truth(enum verdict_on_event truth)
{
	return truth == UNKNOWN ? unknown : value_signed(truth == PASSES);
}

static bool has_label(const struct ctf_value *value, const struct ctf_value *pattern)
{
	const struct ctf_ranges *labels = &value->type->labels;

	for (size_t i = 0; i < labels->count; i++)
		if (ctf_in_range(&labels->each[i], value->integer) &&
		    pattern_fits(pattern->text, pattern->len, labels->each[i].label,
				 strlen(labels->each[i].label)))
			return true;
	return false;
}

/* LTTng compares all integers as signed 64 bits, so there -1 equals a field with all bits set. */
static enum verdict_on_event are_equal(const struct ctf_value *a, const struct ctf_value *b,
				       bool b_is_pattern)
{
	bool equal;

	if (value_is_integer(a) && value_is_integer(b))
		equal = a->integer == b->integer;
	else if (is_number(a) && is_number(b))
		equal = magnitude(a) == magnitude(b);
	else if (a->kind == VALUE_TEXT && b->kind == VALUE_TEXT)
		equal = b_is_pattern ? pattern_fits(b->text, b->len, a->text, a->len) :
				       a->len == b->len && !memcmp(a->text, b->text, a->len);
	else if (value_is_integer(a) && a->type && a->type->is_enum && b->kind == VALUE_TEXT)
		equal = has_label(a, b);
	else
		return UNKNOWN;
	return equal ? PASSES : FAILS;
}

static struct ctf_value compare(enum operation operation, const struct ctf_value *a,
				const struct ctf_value *b)
{
	long double left = 0, right = 0;

	if (is_number(a) && is_number(b)) {
		left = magnitude(a);
		right = magnitude(b);
	} else if (a->kind == VALUE_TEXT && b->kind == VALUE_TEXT) {
		left = memcmp(a->text, b->text, MIN(a->len, b->len)) ?: COMPARE(a->len, b->len);
	} else {
		return unknown;
	}
	return value_signed(operation == OP_LESS       ? left < right :
			    operation == OP_LESS_EQUAL ? left <= right :
			    operation == OP_GREATER    ? left > right :
							 left >= right);
}

/* As in LTTng, the result is signed. */
static struct ctf_value combine_bits(enum operation operation, const struct ctf_value *a,
				     const struct ctf_value *b)
{
	if (!value_is_integer(a) || !value_is_integer(b) ||
	    (operation <= OP_SHIFT_RIGHT && b->integer > 63))
		return unknown;
	switch (operation) {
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

static struct ctf_value apply_unary(enum operation operation, const struct ctf_value *value)
{
	if (operation == OP_NOT)
		return value_of_truth(PASSES - truth_of(value));
	if (operation == OP_INVERT)
		return value_is_integer(value) ? value_signed(~value->integer) : unknown;
	if (!is_number(value))
		return unknown;
	if (operation == OP_PLUS)
		return *value;
	return value->kind == VALUE_REAL ?
		       (struct ctf_value){ .kind = VALUE_REAL, .real = -value->real } :
		       value_signed(-value->integer);
}

/*
 * Only a field itself can give text, so two buffers are enough: one for each side of a comparison.
 */
static struct ctf_value evaluate(const struct term *term, const struct subject *subject,
				 struct buffer scratch[2], int side)
{
	enum operation operation = term->operation;
	struct ctf_value left, right;
	enum verdict_on_event truth, other;

	if (operation == OP_CONSTANT)
		return term->constant;
	if (operation == OP_FIELD)
		return subject->cells ?
			       subject->cells[term->field->column] :
			       reference_value(term->field, subject->event, &scratch[side]);
	left = evaluate(term->left, subject, scratch, 0);
	if (!term->right)
		return apply_unary(operation, &left);
	if (operation >= OP_AND) {
		truth = truth_of(&left);
		if (truth == (operation == OP_AND ? FAILS : PASSES))
			return value_of_truth(truth);
		right = evaluate(term->right, subject, scratch, 1);
		other = truth_of(&right);
		return value_of_truth(operation == OP_AND ? MIN(truth, other) : MAX(truth, other));
	}
	right = evaluate(term->right, subject, scratch, 1);
	if (operation <= OP_BIT_OR)
		return combine_bits(operation, &left, &right);
	if (operation < OP_EQUAL)
		return compare(operation, &left, &right);
	truth = term->left->operation == OP_CONSTANT ?
			are_equal(&right, &left, true) :
			are_equal(&left, &right, term->right->operation == OP_CONSTANT);
	return value_of_truth(operation == OP_EQUAL ? truth : PASSES - truth);
}

static enum verdict_on_event judge(const struct term *term, struct subject subject)
{
	struct buffer scratch[2] = { 0 };
	struct ctf_value value = evaluate(term, &subject, scratch, 0);

	if (scratch[0].data || scratch[1].data) {
		buffer_free(&scratch[0]);
		buffer_free(&scratch[1]);
	}
	return truth_of(&value);
}

enum verdict_on_event evaluate_on_event(const struct term *term, const struct ctf_event *event)
{
	return judge(term, (struct subject){ .event = event });
}

enum verdict_on_event evaluate_on_row(const struct term *term, const struct ctf_value *cells)
{
	return judge(term, (struct subject){ .cells = cells });
}
