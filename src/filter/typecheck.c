/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds an expression's fields, and refuses a comparison that no value could satisfy. */

#include "config.h"

#include "filter/typecheck.h"

#include "base/map.h"
#include "filter/glob.h"

/* What a field can be. */
struct nature {
	bool number, text;
	struct names labels;
};

struct binder {
	/* One of the two. */
	const struct ctf_trace *trace;
	const struct filter_column *columns;
	struct errmsg *errmsg;
};

static void learn_from_classes(struct nature *nature, const struct reference *field,
			       const struct ctf_trace *trace)
{
	const struct ctf_type *previous = NULL;

	for (size_t i = 0; i < trace->class_count; i++) {
		const struct binding *binding = &field->bindings[i];
		const struct ctf_type *type = binding->field ? binding->field->type : NULL;
		bool unknown = type && (field->part_count || type->kind >= CTF_ARRAY);

		nature->number |= unknown || (type ? type->kind <= CTF_REAL :
						     value_is_integer(&binding->constant));
		nature->text |= unknown || (type ? type->kind > CTF_REAL :
						   binding->constant.kind == VALUE_TEXT);
		for (size_t j = 0; type && type != previous && j < type->labels.count; j++)
			names_add(&nature->labels, type->labels.each[j].label);
		previous = type ?: previous;
	}
}

static void learn_from_column(struct nature *nature, const struct filter_column *column)
{
	nature->number = !column->is_text;
	nature->text = column->is_text && !column->labels;
	for (size_t i = 0; column->labels && i < column->label_count; i++)
		if (column->labels[i])
			names_add(&nature->labels, column->labels[i]);
}

static bool has_label(const struct names *labels, const struct ctf_value *pattern)
{
	for (size_t i = 0; i < names_count(labels); i++)
		if (pattern_fits(pattern->text, pattern->len, labels->each[i],
				 strlen(labels->each[i])))
			return true;
	return false;
}

static bool check_pair(const struct binder *binder, const struct reference *field,
		       const struct ctf_value *constant)
{
	struct nature nature = { 0 };
	bool fits;

	if (binder->trace)
		learn_from_classes(&nature, field, binder->trace);
	else
		learn_from_column(&nature, &binder->columns[field->column]);
	if (constant->kind != VALUE_TEXT)
		fits = nature.number ||
		       errmsg_set(binder->errmsg,
				  "'%s' is a text: compare it with one in double quotes",
				  field->name);
	else if (nature.text || has_label(&nature.labels, constant))
		fits = true;
	else if (names_count(&nature.labels))
		fits = errmsg_set(
			binder->errmsg, "'%s' is never \"%.200s\": the nearest is \"%.200s\"",
			field->name, constant->text, names_nearest(&nature.labels, constant->text));
	else
		fits = errmsg_set(binder->errmsg,
				  "'%s' is a number: compare it with one that has no quotes",
				  field->name);
	names_free(&nature.labels);
	return fits;
}

static bool check(const struct binder *binder, const struct term *term)
{
	if (!term)
		return true;
	if (term->operation >= OP_LESS && term->operation <= OP_UNEQUAL) {
		const struct term *field = term->left->field ? term->left : term->right;
		const struct term *other = term->left->field ? term->right : term->left;

		if (field->field && other->operation == OP_CONSTANT)
			return check_pair(binder, field->field, &other->constant);
	}
	return check(binder, term->left) && check(binder, term->right);
}

bool typecheck_for_events(const struct term *root, const struct ctf_trace *trace,
			  struct errmsg *errmsg)
{
	return check(&(struct binder){ .trace = trace, .errmsg = errmsg }, root);
}

bool typecheck_for_rows(const struct term *root, const struct filter_column *columns,
			struct errmsg *errmsg)
{
	return check(&(struct binder){ .columns = columns, .errmsg = errmsg }, root);
}
