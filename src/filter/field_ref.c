/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Maps LTTng's names of contexts to CTF field names, and follows paths into compound fields. */

#include "config.h"

#include "filter/field_ref.h"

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
	char *field_name = arena_alloc(arena, provider + name + sizeof("app__"));

	if (!provider || !name)
		return NULL;
	memcpy(stpcpy(field_name, "app_"), *text, provider + 1 + name);
	*strchr(field_name, ':') = '_';
	*text += provider + 1 + name;
	return field_name;
}

static const char *read_word(struct arena *arena, const char **text)
{
	size_t len = word_len(*text);

	*text += len;
	return len ? arena_strndup(arena, *text - len, len) : NULL;
}

/* LTTng records the context perf:cpu:cache-misses as perf_cpu_cache_misses. */
static const char *read_context_name(struct arena *arena, const char **text)
{
	size_t len = word_len(*text);
	char *name;

	while (len && ((*text)[len] == ':' || ((*text)[len] == '-' && memchr(*text, ':', len))) &&
	       word_len(*text + len + 1))
		len += 1 + word_len(*text + len + 1);
	name = len ? arena_strndup(arena, *text, len) : NULL;
	for (char *separator = name; separator && (separator = strpbrk(separator, ":-"));)
		*separator = '_';
	*text += len;
	return name;
}

struct field_ref *field_ref_parse(struct arena *arena, const char **text)
{
	struct field_ref *ref = arena_new(arena, struct field_ref);
	const char *at = *text;
	bool application = accept(&at, "$app.");

	ref->context_only = application || accept(&at, "$ctx.");
	ref->name = application	      ? read_application_name(arena, &at) :
		    ref->context_only ? read_context_name(arena, &at) :
					read_word(arena, &at);
	if (!ref->name)
		return NULL;
	for (;;) {
		struct path_item item = { 0 };
		char *end;

		if (*at == '.' && word_len(at + 1)) {
			at++;
			item.member = read_word(arena, &at);
		} else if (*at == '[' && isdigit((unsigned char)at[1 + strspn(at + 1, " ")])) {
			item.index = strtoull(at + 1, &end, 0);
			end += strspn(end, " ");
			if (*end != ']')
				break;
			at = end + 1;
		} else {
			break;
		}
		*arena_push(arena, ref->path, ref->path_len) = item;
	}
	*text = at;
	return ref;
}

static struct ctf_value environment_value(const struct ctf_event_class *class, const char *name)
{
	const char *text = ctf_env_get(class->stream_class->trace_class, name);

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

static bool suggest_field(const struct field_ref *ref, const struct ctf_trace *trace,
			  const bool *classes, struct errmsg *errmsg)
{
	const char *kind = ref->context_only ? "context" : "field", *only = NULL, *nearest;
	struct names names = { 0 };
	bool several = false;

	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct ctf_event_class *class = trace->event_classes[i];

		if (classes && !classes[i])
			continue;
		add_field_names(&names, &class->program, ref->context_only);
		add_field_names(&names, &class->stream_class->packet_program, true);
		if (environment_value(class, "hostname").kind)
			names_add(&names, "hostname");
		several |= only && strcmp(only, class->name) != 0;
		only = class->name;
	}
	nearest = names_nearest(&names, ref->name);
	errmsg_set(errmsg, "%s has %s %s '%s'%s%s%s", only && !several ? only : "no event",
		   only && !several ? "no" : "a", kind, ref->name,
		   nearest ? ": the nearest is '" : "", nearest ?: "", nearest ? "'" : "");
	names_free(&names);
	return false;
}

/* Whether the path exists in this field class, for some option of each variant on the way. */
static bool has_path(const struct ctf_field_class *fc, const struct path_item *path, size_t count)
{
	if (!count)
		return true;
	if (fc->kind == CTF_ARRAY)
		return !path->member && has_path(fc->element, path + 1, count - 1);
	for (size_t i = 0; i < fc->member_count; i++) {
		const struct ctf_member *member = &fc->members[i];

		if (fc->kind != CTF_STRUCT ? has_path(member->fc, path, count) :
					     path->member && !strcmp(path->member, member->name) &&
						     has_path(member->fc, path + 1, count - 1))
			return true;
	}
	return false;
}

bool field_ref_bind(struct field_ref *ref, struct arena *arena, const struct ctf_trace *trace,
		    const bool *classes, struct errmsg *errmsg)
{
	bool found = false, named = false;

	ref->bindings = arena_alloc(arena, trace->event_class_count * sizeof(struct field_binding));
	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct ctf_event_class *class = trace->event_classes[i];
		const struct ctf_field *field = ctf_find_field(class, ref->name, ref->context_only);
		struct field_binding *binding = &ref->bindings[i];

		if (field && has_path(field->fc, ref->path, ref->path_len))
			binding->field = field;
		else if (!field && !ref->path_len)
			binding->constant = environment_value(class, ref->name);
		named |= field && (!classes || classes[i]);
		found |= field_ref_is_in(ref, class) && (!classes || classes[i]);
	}
	if (!found && named)
		return errmsg_set(errmsg, "the field '%s' has no such member or element",
				  ref->name);
	return found || suggest_field(ref, trace, classes, errmsg);
}

/* Advances the decoder to a member or element. Returns its class, or NULL if it is absent. */
static const struct ctf_field_class *
descend(struct ctf_decoder *decoder, const struct ctf_field_class *fc, const struct path_item *item)
{
	uint64_t count;

	while (fc->kind >= CTF_VARIANT) {
		const struct ctf_member *option = ctf_select_option(decoder, fc);

		if (!option)
			return NULL;
		fc = option->fc;
	}
	if (fc->kind != (item->member ? CTF_STRUCT : CTF_ARRAY))
		return NULL;
	count = ctf_begin_compound(decoder, fc);
	for (uint64_t i = 0; i < count && !decoder->error; i++) {
		const struct ctf_field_class *inner =
			item->member ? fc->members[i].fc : fc->element;

		if (item->member ? !strcmp(item->member, fc->members[i].name) : i == item->index)
			return inner;
		ctf_skip(decoder, inner);
	}
	return NULL;
}

struct ctf_value field_ref_value(const struct field_ref *ref, const struct ctf_event *event,
				 struct buffer *scratch)
{
	const struct field_binding *binding = &ref->bindings[event->class->index];
	const struct ctf_field_class *fc;
	struct ctf_decoder decoder;

	if (!binding->field)
		return binding->constant;
	fc = binding->field->fc;
	if (fc->kind == CTF_INTEGER)
		return (struct ctf_value){ .kind = fc->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED,
					   .integer = ctf_field_integer(event, binding->field),
					   .fc = fc };
	decoder = ctf_field_decoder(event, binding->field);
	for (size_t i = 0; fc && i < ref->path_len; i++)
		fc = descend(&decoder, fc, &ref->path[i]);
	return fc ? ctf_read_value(&decoder, fc, scratch) : (struct ctf_value){ 0 };
}
