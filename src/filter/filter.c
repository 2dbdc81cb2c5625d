/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs an expression through its stages, and selects event classes by name. */

#include "config.h"

#include "filter/filter.h"

#include <stdlib.h>

#include "base/map.h"
#include "ctf/merge.h"
#include "filter/evaluate.h"
#include "filter/glob.h"
#include "filter/parse.h"
#include "filter/typecheck.h"

struct filter *filter_parse(const char *text, struct errmsg *errmsg)
{
	struct filter *filter = memory_zalloc(1, sizeof(*filter));

	filter->text = arena_strdup(&filter->arena, text);
	if (!parse_expression(&filter->expression, &filter->arena, text, errmsg)) {
		filter_free(filter);
		return NULL;
	}
	for (const struct expr_node *rest = filter->expression.root; rest;) {
		bool splits =
			rest->op == OP_AND && filter->conjunct_count < FILTER_CONJUNCTS_MAX - 1;

		filter->conjuncts[filter->conjunct_count++] = splits ? rest->right : rest;
		rest = splits ? rest->left : NULL;
	}
	return filter;
}

void filter_free(struct filter *filter)
{
	if (filter)
		arena_free(&filter->arena);
	free(filter);
}

bool filter_bind(struct filter *filter, const struct ctf_trace *trace, struct errmsg *errmsg)
{
	for (size_t i = 0; i < filter->expression.field_count; i++)
		if (!field_ref_bind(filter->expression.fields[i], &filter->arena, trace, NULL,
				    errmsg))
			return false;
	return typecheck_for_events(filter->expression.root, trace, errmsg);
}

bool filter_bind_columns(struct filter *filter, const struct filter_column *columns, size_t count,
			 struct errmsg *errmsg)
{
	struct names names = { 0 };
	bool found = true;

	for (size_t i = 0; i < count; i++)
		names_add(&names, columns[i].name);
	for (size_t i = 0; found && i < filter->expression.field_count; i++) {
		struct field_ref *field = filter->expression.fields[i];

		field->column = names_find(&names, field->name);
		found = (field->column < count && !field->path_len) ||
			errmsg_set(
				errmsg,
				"--where takes the columns of a message here, and there is no '%s': the nearest is '%s'",
				field->name, names_nearest(&names, field->name));
	}
	names_free(&names);
	return found && typecheck_for_rows(filter->expression.root, columns, errmsg);
}

bool filter_may_pass(const struct filter *filter, const struct ctf_event_class *class)
{
	return !filter || may_evaluate_to(filter->expression.root, class, true);
}

enum filter_result filter_evaluate(const struct filter *filter, const struct ctf_event *event)
{
	return filter ? evaluate_on_event(filter->expression.root, event) : FILTER_TRUE;
}

bool filter_passes_row(const struct filter *filter, const struct ctf_value *cells)
{
	return evaluate_on_row(filter->expression.root, cells) == FILTER_TRUE;
}

uint32_t filter_unknown_conjuncts(const struct filter *filter, const struct ctf_event *event)
{
	uint32_t unknown = 0;

	for (size_t i = 0; filter && i < filter->conjunct_count; i++) {
		enum filter_result result = evaluate_on_event(filter->conjuncts[i], event);

		if (result == FILTER_FALSE)
			return FILTER_REJECTED;
		unknown |= (uint32_t)(result == FILTER_UNKNOWN) << i;
	}
	return unknown;
}

bool filter_conjuncts_may_pass(const struct filter *filter, const struct ctf_trace *trace,
			       const bool *classes)
{
	for (size_t i = 0; filter && i < filter->conjunct_count; i++) {
		size_t j = 0;

		while (j < trace->event_class_count &&
		       !(classes[j] &&
			 may_evaluate_to(filter->conjuncts[i], trace->event_classes[j], true)))
			j++;
		if (j == trace->event_class_count)
			return false;
	}
	return true;
}

const struct ctf_event *filter_next(const struct filter *filter, struct ctf_merge *merge)
{
	const struct ctf_event *event;

	while ((event = ctf_merge_next(merge)) && filter &&
	       filter_evaluate(filter, event) != FILTER_TRUE)
		;
	return event;
}

static bool suggest_event(const struct ctf_trace *trace, const char *pattern, size_t len,
			  struct errmsg *errmsg)
{
	char *name = text_format("%.*s", (int)len, pattern);
	struct names names = { 0 };

	for (size_t i = 0; i < trace->event_class_count; i++)
		names_add(&names, trace->event_classes[i]->name);
	if (names_count(&names))
		errmsg_set(errmsg, "the trace has no event '%s': the nearest is '%s'", name,
			   names_nearest(&names, name));
	else
		errmsg_set(errmsg, "the trace has no event '%s', nor any other", name);
	names_free(&names);
	free(name);
	return false;
}

bool filter_select_classes(const struct ctf_trace *trace, const char *patterns, bool *classes,
			   struct errmsg *errmsg)
{
	for (const char *pattern = patterns;; pattern++) {
		size_t len = strcspn(pattern, ",");
		bool found = false;

		for (size_t i = 0; i < trace->event_class_count; i++)
			if (glob_matches(pattern, len, trace->event_classes[i]->name,
					 strlen(trace->event_classes[i]->name)))
				found = classes[i] = true;
		if (!found)
			return suggest_event(trace, pattern, len, errmsg);
		pattern += len;
		if (!*pattern)
			return true;
	}
}
