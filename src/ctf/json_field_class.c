/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* CTF 2's field classes. */

#include "ctf/json_field_class.h"

#include <string.h>

#include "ctf/json_property.h"

static size_t index_in(struct ctf_builder *builder, const char *text, const char *const *names,
		       size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (names[i] && !strcmp(names[i], text))
			return i;
	ctf_fail(builder, "'%.100s' means nothing here", text);
}

#define choose(builder, text, names) index_in(builder, text, names, COUNT_OF(names))

static void add_ranges(struct ctf_builder *builder, struct ctf_ranges *ranges, const json_t *set,
		       const char *label)
{
	ctf_spend(builder, json_array_size(set));
	for (size_t i = 0; i < json_array_size(set); i++) {
		const json_t *pair = json_array_get(set, i);

		*arena_push(&builder->layout->arena, ranges->each,
			    ranges->count) = (struct ctf_range){
			ctf_json_to_number(builder, json_array_get(pair, 0), "a range"),
			ctf_json_to_number(builder, json_array_get(pair, 1), "a range"), label
		};
	}
}

static const struct ctf_location *read_location(struct ctf_builder *builder, const json_t *class,
						const char *key)
{
	static const char *const origins[] = { "packet-header",
					       "packet-context",
					       "event-record-header",
					       "event-record-common-context",
					       "event-record-specific-context",
					       "event-record-payload",
					       "" };
	struct arena *arena = &builder->scratch;
	struct ctf_location *location = arena_new(arena, struct ctf_location);
	const json_t *object = json_object_get(class, key), *path = json_object_get(object, "path");

	if (!json_is_string(json_array_get(path, json_array_size(path) - 1)))
		ctf_fail(builder, "'%s' needs a path that ends with a name", key);
	location->origin = choose(builder, ctf_json_text(builder, object, "origin", ""), origins);
	for (size_t i = 0; i < json_array_size(path); i++) {
		const char *name = json_string_value(json_array_get(path, i));

		/* A step back undoes the name before it. */
		if (!name && location->count && location->names[location->count - 1])
			location->count--;
		else
			*arena_push(arena, location->names, location->count) =
				name ? arena_strdup(arena, name) : NULL;
	}
	return location;
}

static void read_number(struct ctf_builder *builder, struct ctf_type *type, const json_t *class,
			bool fixed)
{
	static const char *const orders[] = {
		[CTF_LITTLE] = "little-endian", [CTF_BIG] = "big-endian"
	};
	static const char *const bit_orders[] = {
		[CTF_LITTLE] = "first-to-last", [CTF_BIG] = "last-to-first"
	};
	static const char *const roles[CTF_ROLES] = {
		[CTF_MAGIC] = "packet-magic-number",
		[CTF_STREAM_CLASS] = "data-stream-class-id",
		[CTF_STREAM] = "data-stream-id",
		[CTF_CLOCK] = "default-clock-timestamp",
		[CTF_END_CLOCK] = "packet-end-default-clock-timestamp",
		[CTF_CONTENT_SIZE] = "packet-content-length",
		[CTF_PACKET_SIZE] = "packet-total-length",
		[CTF_PACKET_NUMBER] = "packet-sequence-number",
		[CTF_DISCARDED] = "discarded-event-record-counter-snapshot",
		[CTF_EVENT_CLASS] = "event-record-class-id",
	};
	const char *role = json_string_value(json_array_get(json_object_get(class, "roles"), 0)),
		   *label;
	uint64_t base = ctf_json_number(builder, class, "preferred-display-base", type->base);
	json_t *mappings = json_object_get(class, "mappings"), *set;

	ctf_set_align(builder, type, fixed ? ctf_json_number(builder, class, "alignment", 1) : 8);
	if (fixed) {
		ctf_set_bits(builder, type, ctf_json_number(builder, class, "length", 0));
		type->order =
			choose(builder, ctf_json_text(builder, class, "byte-order", NULL), orders);
		type->bits_reversed =
			type->order !=
			choose(builder,
			       ctf_json_text(builder, class, "bit-order", bit_orders[type->order]),
			       bit_orders);
	}
	if (type->kind != CTF_INTEGER)
		return;
	type->base = base == 2 || base == 8 || base == 16 ? base : 10;
	type->role = role ? choose(builder, role, roles) : CTF_NO_ROLE;
	type->is_enum = json_object_size(mappings);
	json_object_foreach(mappings, label, set)
		add_ranges(builder, &type->labels, set, ctf_keep(builder, label));
}

static void read_encoding(struct ctf_builder *builder, struct ctf_type *type, const json_t *class)
{
	static const char *const encodings[] = { "utf-8", "utf-16le", "utf-16be", "utf-32le",
						 "utf-32be" };
	size_t index =
		choose(builder, ctf_json_text(builder, class, "encoding", "utf-8"), encodings);

	type->unit = 1 << (index + 1) / 2;
	type->order = index % 2 ? CTF_LITTLE : CTF_BIG;
}

static struct ctf_type *read_class(struct ctf_json *json, const json_t *class, unsigned int depth);

static void read_member(struct ctf_json *json, struct ctf_type *parent, const json_t *object,
			unsigned int depth)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_member *member = ctf_new_member(builder, parent);

	member->name = member->spelling =
		ctf_keep(builder, ctf_json_text(builder, object, "name",
						parent->kind == CTF_STRUCT ? NULL : ""));
	member->type = read_class(json, json_object_get(object, "field-class"), depth + 1);
	add_ranges(builder, &member->ranges, json_object_get(object, "selector-field-ranges"),
		   NULL);
}

static void read_compound(struct ctf_json *json, struct ctf_type *type, const json_t *class,
			  unsigned int depth)
{
	const json_t *members =
		json_object_get(class, type->kind == CTF_STRUCT ? "member-classes" : "options");

	if (type->kind == CTF_STRUCT)
		ctf_set_align(json->builder, type,
			      ctf_json_number(json->builder, class, "minimum-alignment", 1));
	else
		type->location = read_location(json->builder, class, "selector-field-location");
	if (type->kind == CTF_OPTIONAL)
		read_member(json, type, class, depth);
	else
		for (size_t i = 0; i < json_array_size(members); i++)
			read_member(json, type, json_array_get(members, i), depth);
}

/* A BLOB is read as an array of these. */
static struct ctf_type *byte_type(struct ctf_builder *builder)
{
	struct ctf_type *byte = ctf_new_type(builder, CTF_INTEGER);

	byte->align = byte->bits = 8;
	byte->base = 16;
	byte->order = CTF_LITTLE;
	return byte;
}

static const struct class_name {
	const char *name;
	enum ctf_kind kind;
} class_names[] = {
	{ "fixed-length-unsigned-integer", CTF_INTEGER },
	{ "fixed-length-signed-integer", CTF_INTEGER },
	{ "variable-length-unsigned-integer", CTF_INTEGER },
	{ "variable-length-signed-integer", CTF_INTEGER },
	{ "fixed-length-bit-array", CTF_INTEGER },
	{ "fixed-length-bit-map", CTF_INTEGER },
	{ "fixed-length-boolean", CTF_BOOLEAN },
	{ "fixed-length-floating-point-number", CTF_REAL },
	{ "null-terminated-string", CTF_STRING },
	{ "static-length-string", CTF_TEXT },
	{ "dynamic-length-string", CTF_TEXT },
	{ "static-length-blob", CTF_ARRAY },
	{ "dynamic-length-blob", CTF_ARRAY },
	{ "static-length-array", CTF_ARRAY },
	{ "dynamic-length-array", CTF_ARRAY },
	{ "structure", CTF_STRUCT },
	{ "variant", CTF_VARIANT },
	{ "optional", CTF_OPTIONAL },
};

static struct ctf_type *new_type(struct ctf_builder *builder, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(class_names); i++)
		if (!strcmp(class_names[i].name, name))
			return ctf_new_type(builder, class_names[i].kind);
	ctf_fail(builder, "'%.100s' is no type of field class", name);
}

static struct ctf_type *read_class(struct ctf_json *json, const json_t *class, unsigned int depth)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_type *type;
	const char *name;

	ctf_check_depth(builder, depth);
	if (json_is_string(class)) {
		const json_t *index = json_object_get(json->aliases, json_string_value(class));

		if (!index)
			ctf_fail(builder, "there is no alias '%.100s'", json_string_value(class));
		return json->types[json_integer_value(index)];
	}
	name = ctf_json_text(builder, class, "type", NULL);
	type = new_type(builder, name);
	type->is_signed = strstr(name, "-signed-");
	if (strstr(name, "-bit-"))
		type->base = 16;
	if (strstr(name, "static-"))
		type->length = ctf_json_number(builder, class, "length", 0);
	if (strstr(name, "dynamic-"))
		type->location = read_location(builder, class, "length-field-location");

	if (type->kind <= CTF_REAL) {
		read_number(builder, type, class, strstr(name, "fixed-"));
	} else if (type->kind <= CTF_TEXT) {
		read_encoding(builder, type, class);
	} else if (type->kind == CTF_ARRAY) {
		ctf_set_align(builder, type,
			      ctf_json_number(builder, class, "minimum-alignment", 1));
		type->element =
			strstr(name, "-blob") ?
				byte_type(builder) :
				read_class(json, json_object_get(class, "element-field-class"),
					   depth + 1);
	} else {
		read_compound(json, type, class, depth);
	}
	return type;
}

struct ctf_type *ctf_json_scope(struct ctf_json *json, const json_t *fragment, const char *key)
{
	const json_t *class = json_object_get(fragment, key);
	struct ctf_type *type = class ? read_class(json, class, 1) : NULL;

	if (type && type->kind != CTF_STRUCT)
		ctf_fail(json->builder, "'%s' must be a structure", key);
	return type;
}

void ctf_json_alias(struct ctf_json *json, const json_t *fragment)
{
	const char *name = ctf_json_text(json->builder, fragment, "name", NULL);
	struct ctf_type *type = read_class(json, json_object_get(fragment, "field-class"), 1);

	json_object_set_new(json->aliases, name, json_integer(json->type_count));
	*arena_push(&json->builder->scratch, json->types, json->type_count) = type;
}
