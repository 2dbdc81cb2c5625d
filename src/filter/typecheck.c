/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A field may have a different class in each event class, and one that fits is enough. */

#include "config.h"

#include "filter/typecheck.h"

#include "base/map.h"
#include "filter/glob.h"

/* The kinds of value that a field or column can have. */
struct value_kinds {
	bool number, text;
	struct names labels;
};

struct typechecker {
	/* Exactly one of these two is set. */
	const struct ctf_trace *trace;
	const struct filter_column *columns;
	struct errmsg *errmsg;
};

static void kinds_of_field(struct value_kinds *kinds, const struct field_ref *field,
			   const struct ctf_trace *trace)
{
	const struct ctf_field_class *previous = NULL;

	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct field_binding *binding = &field->bindings[i];
		const struct ctf_field_class *fc = binding->field ? binding->field->fc : NULL;
		bool unknown = fc && (field->path_len || fc->kind >= CTF_ARRAY);

		kinds->number |= unknown ||
				 (fc ? fc->kind <= CTF_REAL : value_is_integer(&binding->constant));
		kinds->text |= unknown ||
			       (fc ? fc->kind > CTF_REAL : binding->constant.kind == VALUE_TEXT);
		for (size_t j = 0; fc && fc != previous && j < fc->mappings.count; j++)
			names_add(&kinds->labels, fc->mappings.items[j].label);
		previous = fc ?: previous;
	}
}

static void kinds_of_column(struct value_kinds *kinds, const struct filter_column *column)
{
	kinds->number = !column->is_text;
	kinds->text = column->is_text && !column->labels;
	for (size_t i = 0; column->labels && i < column->label_count; i++)
		if (column->labels[i])
			names_add(&kinds->labels, column->labels[i]);
}

static bool has_label(const struct names *labels, const struct ctf_value *pattern)
{
	for (size_t i = 0; i < names_count(labels); i++)
		if (glob_matches(pattern->text, pattern->len, labels->each[i],
				 strlen(labels->each[i])))
			return true;
	return false;
}

static bool check_comparison(const struct typechecker *checker, const struct field_ref *field,
			     const struct ctf_value *constant)
{
	struct value_kinds kinds = { 0 };
	bool is_valid;

	if (checker->trace)
		kinds_of_field(&kinds, field, checker->trace);
	else
		kinds_of_column(&kinds, &checker->columns[field->column]);
	if (constant->kind != VALUE_TEXT)
		is_valid = kinds.number ||
			   errmsg_set(checker->errmsg,
				      "'%s' is a text: compare it with one in double quotes",
				      field->name);
	else if (kinds.text || has_label(&kinds.labels, constant))
		is_valid = true;
	else if (names_count(&kinds.labels))
		is_valid = errmsg_set(
			checker->errmsg, "'%s' is never \"%.200s\": the nearest is \"%.200s\"",
			field->name, constant->text, names_nearest(&kinds.labels, constant->text));
	else
		is_valid = errmsg_set(checker->errmsg,
				      "'%s' is a number: compare it with one that has no quotes",
				      field->name);
	names_free(&kinds.labels);
	return is_valid;
}

static bool check(const struct typechecker *checker, const struct expr_node *node)
{
	if (!node)
		return true;
	if (node->op >= OP_LESS && node->op <= OP_NOT_EQUAL) {
		const struct expr_node *field = node->left->field ? node->left : node->right;
		const struct expr_node *other = node->left->field ? node->right : node->left;

		if (field->field && other->op == OP_CONSTANT)
			return check_comparison(checker, field->field, &other->constant);
	}
	return check(checker, node->left) && check(checker, node->right);
}

bool typecheck_for_events(const struct expr_node *root, const struct ctf_trace *trace,
			  struct errmsg *errmsg)
{
	return check(&(struct typechecker){ .trace = trace, .errmsg = errmsg }, root);
}

bool typecheck_for_rows(const struct expr_node *root, const struct filter_column *columns,
			struct errmsg *errmsg)
{
	return check(&(struct typechecker){ .columns = columns, .errmsg = errmsg }, root);
}
