/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the rule of each event class, and where the rule's fields lie in its events. */

#include "config.h"

#include "model/bind/binder.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/map.h"

const char *event_name_match(const char *names, const char *name)
{
	for (size_t len; *names; names += len + (names[len] == ' ')) {
		len = strcspn(names, " ");
		if (names[len - 1] != '*') {
			if (!strncmp(names, name, len) && !name[len])
				return "";
		} else if (!strncmp(names, name, len - 1) && !strchr(name + len - 1, ':')) {
			return name + len - 1;
		}
	}
	return NULL;
}

static bool has_type(const struct ctf_field_class *type, unsigned int flags)
{
	if (flags & FIELD_TEXT)
		return (type->kind == CTF_STRING || type->kind == CTF_SIZED_STRING) &&
		       type->code_unit_size <= 1;
	if (flags & FIELD_ARRAY)
		return type->kind == CTF_ARRAY && type->element->kind == CTF_INTEGER;
	return type->kind == CTF_INTEGER || type->kind == CTF_BOOLEAN;
}

static const struct ctf_field *find_field(const struct ctf_event_class *class,
					  const struct field_spec *spec)
{
	const struct ctf_field *field =
		spec->name ? ctf_find_field(class, spec->name, spec->flags & FIELD_CONTEXT) : NULL;

	if (!field || (spec->flags & FIELD_PAYLOAD && field->scope != CTF_PAYLOAD))
		return NULL;
	return has_type(field->fc, spec->flags) ? field : NULL;
}

static struct field_list fields_of(const struct event_source *source, const struct event_rule *rule)
{
	return rule->fields.count ? rule->fields : source->fields;
}

static bool has_required_fields(const struct ctf_event_class *class, struct field_list fields)
{
	for_each(spec, fields.each, fields.count)
		if (spec->flags & FIELD_REQUIRED && !find_field(class, spec))
			return false;
	return true;
}

static const struct event_rule *find_rule(const struct event_source *source,
					  const struct ctf_event_class *class)
{
	for (const struct event_rule *rule = source->rules;
	     class->stream_class->clock_class && rule->names; rule++)
		if (event_name_match(rule->names, class->name) &&
		    has_required_fields(class, fields_of(source, rule)))
			return rule;
	return NULL;
}

bool source_is_in_trace(const struct event_source *source, const struct ctf_trace *trace)
{
	for (size_t i = 0; i < trace->event_class_count; i++)
		if (find_rule(source, trace->event_classes[i]))
			return true;
	return false;
}

/* Whether one little-endian load from the event's bytes gives the integer. */
static bool is_loadable(const struct ctf_event_class *class, const struct ctf_field *field)
{
	const struct ctf_field_class *type = field->fc;

	return type->bits && !type->bits_reversed && type->byte_order != CTF_BIG_ENDIAN &&
	       field->scope != CTF_PACKET_CONTEXT &&
	       class->program.steps[field->step].align % 8 == 0 && field->offset % 8 == 0;
}

/* Fills in the fields and their locations. Returns whether another class could share the result. */
static bool locate_fields(struct class_binding *binding, const struct ctf_event_class *class,
			  struct field_list list)
{
	bool has_only_integers = true;

	/*
	 * An absent field is loaded from the event's first byte and masked, so there must be one.
	 */
	binding->needs_decoding = !class->program.field_count;
	for (size_t i = 0; i < list.count; i++) {
		const struct ctf_field *field = find_field(class, &list.each[i]);

		binding->fields[i] = field;
		if (!field)
			continue;
		if (list.each[i].flags & (FIELD_TEXT | FIELD_ARRAY)) {
			has_only_integers = false;
			continue;
		}
		binding->locations[i] = (struct field_location){ field->step, field->offset / 8,
								 ctf_mask(field->fc->bits ?: 64) };
		binding->needs_decoding |= !is_loadable(class, field);
	}
	for (size_t i = 0; binding->needs_decoding && i < list.count; i++)
		binding->locations[i] = (struct field_location){ 0, i * sizeof(uint64_t),
								 binding->locations[i].mask };
	return has_only_integers && !binding->needs_decoding;
}

static size_t binding_size(size_t field_count)
{
	return sizeof(struct class_binding) + field_count * sizeof(struct field_location);
}

static uint64_t layout_hash(const struct class_binding *binding)
{
	uint64_t hash = hash_text(0, (const char *)binding->locations,
				  binding->field_count * sizeof(*binding->locations));

	for (size_t i = 0; i < binding->field_count; i++)
		if (binding->fields[i])
			hash = hash_mix(hash, binding->fields[i]->fc->is_signed);
	return hash;
}

static struct class_binding *keep_binding(struct binder *binder, const struct class_binding *draft)
{
	struct class_binding *kept = arena_alloc(&binder->arena, binding_size(draft->field_count));

	memcpy(kept, draft, binding_size(draft->field_count));
	kept->fields = arena_alloc(&binder->arena, draft->field_count * sizeof(void *));
	for (size_t i = 0; i < draft->field_count; i++)
		kept->fields[i] = draft->fields[i];
	return kept;
}

/*
 * A job of a thousand hosts has each class a thousand times. Sharing keeps the bindings in cache.
 */
static const struct class_binding *bind_class(struct binder *binder,
					      const struct ctf_event_class *class,
					      const struct event_rule *rule, struct field_list list)
{
	struct class_binding *draft = memory_zalloc(1, binding_size(list.count)), *binding;

	*draft = (struct class_binding){ rule, rule->kind, rule->detail, .field_count = list.count,
					 .fields = memory_zalloc(list.count, sizeof(void *)) };
	if (locate_fields(draft, class, list)) {
		uint64_t hash = layout_hash(draft);

		binding = hash_table_get(&binder->shared, (uintptr_t)rule, hash) ?:
				  keep_binding(binder, draft);
		hash_table_put(&binder->shared, (uintptr_t)rule, hash, binding);
	} else {
		binding = keep_binding(binder, draft);
	}
	free(draft->fields);
	free(draft);
	return binding;
}

void binder_open(struct binder *binder, struct ctf_trace *trace)
{
	*binder = (struct binder){ .reading = CTF_READ_ALL(trace) };
	binder->bindings = arena_alloc(&binder->arena, trace->event_class_count * sizeof(void *));
	binder->wanted = arena_alloc(&binder->arena, trace->event_class_count * sizeof(bool));
	binder->reading.wanted = binder->wanted;
}

void binder_add(struct binder *binder, const struct event_source *source)
{
	const struct ctf_trace *trace = binder->reading.trace;

	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct event_rule *rule =
			binder->bindings[i] ? NULL : find_rule(source, trace->event_classes[i]);

		if (!rule)
			continue;
		binder->bindings[i] =
			bind_class(binder, trace->event_classes[i], rule, fields_of(source, rule));
		binder->wanted[i] = true;
		binder->field_count_max =
			MAX(binder->field_count_max, binder->bindings[i]->field_count);
	}
}

void binder_unbind(struct binder *binder, const struct ctf_event_class *class)
{
	binder->bindings[class->index] = NULL;
	binder->wanted[class->index] = false;
}

void binder_close(struct binder *binder)
{
	hash_table_free(&binder->shared, NULL);
	arena_free(&binder->arena);
}
