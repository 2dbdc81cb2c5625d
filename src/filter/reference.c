/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the names that users give to a trace's events and fields. */

#include "config.h"

#include "filter/reference.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/map.h"

static size_t word_len(const char *text)
{
	size_t len = 0;

	while (text[len] == '_' || isalpha((unsigned char)text[len]) ||
	       (len && isdigit((unsigned char)text[len])))
		len++;
	return len;
}

static bool accept(const char **text, const char *start)
{
	bool found = !strncmp(*text, start, strlen(start));

	*text += found ? strlen(start) : 0;
	return found;
}

/* LTTng records $app.provider:name as the context _app_provider_name, and CTF drops the first _. */
static const char *read_application_name(struct arena *arena, const char **text)
{
	size_t provider = word_len(*text),
	       name = (*text)[provider] == ':' ? word_len(*text + provider + 1) : 0;
	char *whole = arena_alloc(arena, provider + name + sizeof("app__"));

	if (!provider || !name)
		return NULL;
	memcpy(stpcpy(whole, "app_"), *text, provider + 1 + name);
	*strchr(whole, ':') = '_';
	*text += provider + 1 + name;
	return whole;
}

static const char *read_word(struct arena *arena, const char **text)
{
	size_t len = word_len(*text);

	*text += len;
	return len ? arena_strndup(arena, *text - len, len) : NULL;
}

/* It records perf:cpu:cache-misses as perf_cpu_cache_misses. */
static const char *read_context_name(struct arena *arena, const char **text)
{
	size_t len = word_len(*text);
	char *name;

	while (len && ((*text)[len] == ':' || ((*text)[len] == '-' && memchr(*text, ':', len))) &&
	       word_len(*text + len + 1))
		len += 1 + word_len(*text + len + 1);
	name = len ? arena_strndup(arena, *text, len) : NULL;
	for (char *sign = name; sign && (sign = strpbrk(sign, ":-"));)
		*sign = '_';
	*text += len;
	return name;
}

struct reference *reference_parse(struct arena *arena, const char **text)
{
	struct reference *reference = arena_new(arena, struct reference);
	const char *at = *text;
	bool application = accept(&at, "$app.");

	reference->context_only = application || accept(&at, "$ctx.");
	reference->name = application		  ? read_application_name(arena, &at) :
			  reference->context_only ? read_context_name(arena, &at) :
						    read_word(arena, &at);
	if (!reference->name)
		return NULL;
	for (;;) {
		struct part_of_field part = { 0 };
		char *end;

		if (*at == '.' && word_len(at + 1)) {
			at++;
			part.member = read_word(arena, &at);
		} else if (*at == '[' && isdigit((unsigned char)at[1 + strspn(at + 1, " ")])) {
			part.index = strtoull(at + 1, &end, 0);
			end += strspn(end, " ");
			if (*end != ']')
				break;
			at = end + 1;
		} else {
			break;
		}
		*arena_push(arena, reference->parts, reference->part_count) = part;
	}
	*text = at;
	return reference;
}

static struct ctf_value setting_of(const struct ctf_event_class *class, const char *name)
{
	const char *text = ctf_setting(class->stream->layout, name);

	if (!strcmp(name, "vpid"))
		return ctf_origin_of(class).trace_pid;
	return value_of_text(!strcmp(name, "hostname") || !strcmp(name, "procname") ? text : NULL);
}

static void add_field_names(struct names *names, const struct ctf_program *program,
			    bool context_only)
{
	for (size_t i = 0; i < program->field_count; i++)
		if (!context_only || program->fields[i].scope != CTF_PAYLOAD)
			names_add(names, program->fields[i].name);
}

static bool suggest_field(const struct reference *reference, const struct ctf_trace *trace,
			  const bool *classes, struct errmsg *errmsg)
{
	const char *kind = reference->context_only ? "context" : "field", *only = NULL, *nearest;
	struct names names = { 0 };
	bool several = false;

	for (size_t i = 0; i < trace->class_count; i++) {
		const struct ctf_event_class *class = trace->classes[i];

		if (classes && !classes[i])
			continue;
		add_field_names(&names, &class->program, reference->context_only);
		add_field_names(&names, &class->stream->packet_program, true);
		if (setting_of(class, "hostname").kind)
			names_add(&names, "hostname");
		several |= only && strcmp(only, class->name) != 0;
		only = class->name;
	}
	nearest = names_nearest(&names, reference->name);
	errmsg_set(errmsg, "%s has %s %s '%s'%s%s%s", only && !several ? only : "no event",
		   only && !several ? "no" : "a", kind, reference->name,
		   nearest ? ": the nearest is '" : "", nearest ?: "", nearest ? "'" : "");
	names_free(&names);
	return false;
}

/* Whether the parts lead somewhere in this type, for some value of its variants. */
static bool has_parts(const struct ctf_type *type, const struct part_of_field *parts, size_t count)
{
	if (!count)
		return true;
	if (type->kind == CTF_ARRAY)
		return !parts->member && has_parts(type->element, parts + 1, count - 1);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct ctf_member *member = &type->members[i];

		if (type->kind != CTF_STRUCT ?
			    has_parts(member->type, parts, count) :
			    parts->member && !strcmp(parts->member, member->name) &&
				    has_parts(member->type, parts + 1, count - 1))
			return true;
	}
	return false;
}

bool reference_bind(struct reference *reference, struct arena *arena, const struct ctf_trace *trace,
		    const bool *classes, struct errmsg *errmsg)
{
	bool found = false, named = false;

	reference->bindings = arena_alloc(arena, trace->class_count * sizeof(struct binding));
	for (size_t i = 0; i < trace->class_count; i++) {
		const struct ctf_event_class *class = trace->classes[i];
		const struct ctf_field *field =
			ctf_find_field(class, reference->name, reference->context_only);
		struct binding *binding = &reference->bindings[i];

		if (field && has_parts(field->type, reference->parts, reference->part_count))
			binding->field = field;
		else if (!field && !reference->part_count)
			binding->constant = setting_of(class, reference->name);
		named |= field && (!classes || classes[i]);
		found |= reference_is_in(reference, class) && (!classes || classes[i]);
	}
	if (!found && named)
		return errmsg_set(errmsg, "the field '%s' has no such member or element",
				  reference->name);
	return found || suggest_field(reference, trace, classes, errmsg);
}

/* Moves on to one member or element. Returns its type, or NULL if this value lacks it. */
static const struct ctf_type *descend(struct ctf_bits *bits, const struct ctf_type *type,
				      const struct part_of_field *part)
{
	uint64_t count;

	while (type->kind >= CTF_VARIANT) {
		const struct ctf_member *option = ctf_choose(bits, type);

		if (!option)
			return NULL;
		type = option->type;
	}
	if (type->kind != (part->member ? CTF_STRUCT : CTF_ARRAY))
		return NULL;
	count = ctf_enter(bits, type);
	for (uint64_t i = 0; i < count && !bits->error; i++) {
		const struct ctf_type *inner = part->member ? type->members[i].type : type->element;

		if (part->member ? !strcmp(part->member, type->members[i].name) : i == part->index)
			return inner;
		ctf_skip(bits, inner);
	}
	return NULL;
}

struct ctf_value reference_value(const struct reference *reference, const struct ctf_event *event,
				 struct buffer *scratch)
{
	const struct binding *binding = &reference->bindings[event->class->index];
	const struct ctf_type *type;
	struct ctf_bits bits;

	if (!binding->field)
		return binding->constant;
	type = binding->field->type;
	if (type->kind == CTF_INTEGER)
		return (struct ctf_value){ .kind = type->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED,
					   .integer = ctf_field_integer(event, binding->field),
					   .type = type };
	bits = ctf_field_bits(event, binding->field);
	for (size_t i = 0; type && i < reference->part_count; i++)
		type = descend(&bits, type, &reference->parts[i]);
	return type ? ctf_read_value(&bits, type, scratch) : (struct ctf_value){ 0 };
}
