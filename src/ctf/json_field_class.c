/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Field classes nest, and all of the JSON parser's recursion is in this file. */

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

#define index_of(builder, text, names) index_in(builder, text, names, COUNT_OF(names))

static void add_ranges(struct ctf_builder *builder, struct ctf_range_set *ranges, const json_t *set,
		       const char *label)
{
	ctf_add_complexity(builder, json_array_size(set));
	for (size_t i = 0; i < json_array_size(set); i++) {
		const json_t *pair = json_array_get(set, i);

		*arena_push(&builder->trace_class->arena, ranges->items,
			    ranges->count) = (struct ctf_range){
			ctf_json_to_number(builder, json_array_get(pair, 0), "a range"),
			ctf_json_to_number(builder, json_array_get(pair, 1), "a range"), label
		};
	}
}

static const struct ctf_field_location *read_location(struct ctf_builder *builder,
						      const json_t *json_fc, const char *key)
{
	static const char *const origins[] = { "packet-header",
					       "packet-context",
					       "event-record-header",
					       "event-record-common-context",
					       "event-record-specific-context",
					       "event-record-payload",
					       "" };
	struct arena *arena = &builder->scratch;
	struct ctf_field_location *location = arena_new(arena, struct ctf_field_location);
	const json_t *object = json_object_get(json_fc, key),
		     *path = json_object_get(object, "path");

	if (!json_is_string(json_array_get(path, json_array_size(path) - 1)))
		ctf_fail(builder, "'%s' needs a path that ends with a name", key);
	location->origin =
		index_of(builder, ctf_json_string(builder, object, "origin", ""), origins);
	for (size_t i = 0; i < json_array_size(path); i++) {
		const char *name = json_string_value(json_array_get(path, i));

		/* A null element means the parent, so it cancels the name before it. */
		if (!name && location->path_len && location->path[location->path_len - 1])
			location->path_len--;
		else
			*arena_push(arena, location->path, location->path_len) =
				name ? arena_strdup(arena, name) : NULL;
	}
	return location;
}

static void read_number(struct ctf_builder *builder, struct ctf_field_class *fc,
			const json_t *json_fc, bool fixed)
{
	static const char *const orders[] = {
		[CTF_LITTLE_ENDIAN] = "little-endian", [CTF_BIG_ENDIAN] = "big-endian"
	};
	static const char *const bit_orders[] = {
		[CTF_LITTLE_ENDIAN] = "first-to-last", [CTF_BIG_ENDIAN] = "last-to-first"
	};
	static const char *const roles[CTF_ROLE_COUNT] = {
		[CTF_ROLE_MAGIC] = "packet-magic-number",
		[CTF_ROLE_STREAM_CLASS_ID] = "data-stream-class-id",
		[CTF_ROLE_STREAM_ID] = "data-stream-id",
		[CTF_ROLE_TIMESTAMP] = "default-clock-timestamp",
		[CTF_ROLE_END_TIMESTAMP] = "packet-end-default-clock-timestamp",
		[CTF_ROLE_CONTENT_SIZE] = "packet-content-length",
		[CTF_ROLE_PACKET_SIZE] = "packet-total-length",
		[CTF_ROLE_PACKET_SEQ_NUM] = "packet-sequence-number",
		[CTF_ROLE_EVENTS_DISCARDED] = "discarded-event-record-counter-snapshot",
		[CTF_ROLE_EVENT_CLASS_ID] = "event-record-class-id",
	};
	const char *role = json_string_value(json_array_get(json_object_get(json_fc, "roles"), 0)),
		   *label;
	uint64_t base = ctf_json_number(builder, json_fc, "preferred-display-base", fc->base);
	json_t *mappings = json_object_get(json_fc, "mappings"), *set;

	ctf_set_align(builder, fc, fixed ? ctf_json_number(builder, json_fc, "alignment", 1) : 8);
	if (fixed) {
		ctf_set_bits(builder, fc, ctf_json_number(builder, json_fc, "length", 0));
		fc->byte_order = index_of(
			builder, ctf_json_string(builder, json_fc, "byte-order", NULL), orders);
		fc->bits_reversed =
			fc->byte_order != index_of(builder,
						   ctf_json_string(builder, json_fc, "bit-order",
								   bit_orders[fc->byte_order]),
						   bit_orders);
	}
	if (fc->kind != CTF_INTEGER)
		return;
	fc->base = base == 2 || base == 8 || base == 16 ? base : 10;
	fc->role = role ? index_of(builder, role, roles) : CTF_ROLE_NONE;
	fc->is_enum = json_object_size(mappings);
	json_object_foreach(mappings, label, set)
		add_ranges(builder, &fc->mappings, set, ctf_strdup(builder, label));
}

static void read_encoding(struct ctf_builder *builder, struct ctf_field_class *fc,
			  const json_t *json_fc)
{
	static const char *const encodings[] = { "utf-8", "utf-16le", "utf-16be", "utf-32le",
						 "utf-32be" };
	size_t index = index_of(builder, ctf_json_string(builder, json_fc, "encoding", "utf-8"),
				encodings);

	fc->code_unit_size = 1 << (index + 1) / 2;
	fc->byte_order = index % 2 ? CTF_LITTLE_ENDIAN : CTF_BIG_ENDIAN;
}

static struct ctf_field_class *read_field_class(struct ctf_json *json, const json_t *json_fc,
						unsigned int depth);

static void read_member(struct ctf_json *json, struct ctf_field_class *parent, const json_t *object,
			unsigned int depth)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_member *member = ctf_new_member(builder, parent);

	member->name = member->raw_name =
		ctf_strdup(builder, ctf_json_string(builder, object, "name",
						    parent->kind == CTF_STRUCT ? NULL : ""));
	member->fc = read_field_class(json, json_object_get(object, "field-class"), depth + 1);
	add_ranges(builder, &member->ranges, json_object_get(object, "selector-field-ranges"),
		   NULL);
}

static void read_compound(struct ctf_json *json, struct ctf_field_class *fc, const json_t *json_fc,
			  unsigned int depth)
{
	const json_t *members =
		json_object_get(json_fc, fc->kind == CTF_STRUCT ? "member-classes" : "options");

	if (fc->kind == CTF_STRUCT)
		ctf_set_align(json->builder, fc,
			      ctf_json_number(json->builder, json_fc, "minimum-alignment", 1));
	else
		fc->location = read_location(json->builder, json_fc, "selector-field-location");
	if (fc->kind == CTF_OPTIONAL)
		read_member(json, fc, json_fc, depth);
	else
		for (size_t i = 0; i < json_array_size(members); i++)
			read_member(json, fc, json_array_get(members, i), depth);
}

/* The element class of a BLOB, which is represented as an array of bytes. */
static struct ctf_field_class *new_byte_class(struct ctf_builder *builder)
{
	struct ctf_field_class *byte = ctf_new_field_class(builder, CTF_INTEGER);

	byte->align = byte->bits = 8;
	byte->base = 16;
	byte->byte_order = CTF_LITTLE_ENDIAN;
	return byte;
}

static const struct field_class_type {
	const char *name;
	enum ctf_field_kind kind;
} field_class_types[] = {
	{ "fixed-length-unsigned-integer", CTF_INTEGER },
	{ "fixed-length-signed-integer", CTF_INTEGER },
	{ "variable-length-unsigned-integer", CTF_INTEGER },
	{ "variable-length-signed-integer", CTF_INTEGER },
	{ "fixed-length-bit-array", CTF_INTEGER },
	{ "fixed-length-bit-map", CTF_INTEGER },
	{ "fixed-length-boolean", CTF_BOOLEAN },
	{ "fixed-length-floating-point-number", CTF_REAL },
	{ "null-terminated-string", CTF_STRING },
	{ "static-length-string", CTF_SIZED_STRING },
	{ "dynamic-length-string", CTF_SIZED_STRING },
	{ "static-length-blob", CTF_ARRAY },
	{ "dynamic-length-blob", CTF_ARRAY },
	{ "static-length-array", CTF_ARRAY },
	{ "dynamic-length-array", CTF_ARRAY },
	{ "structure", CTF_STRUCT },
	{ "variant", CTF_VARIANT },
	{ "optional", CTF_OPTIONAL },
};

static struct ctf_field_class *new_field_class(struct ctf_builder *builder, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(field_class_types); i++)
		if (!strcmp(field_class_types[i].name, name))
			return ctf_new_field_class(builder, field_class_types[i].kind);
	ctf_fail(builder, "'%.100s' is no type of field class", name);
}

static struct ctf_field_class *read_field_class(struct ctf_json *json, const json_t *json_fc,
						unsigned int depth)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_field_class *fc;
	const char *name;

	ctf_check_depth(builder, depth);
	if (json_is_string(json_fc)) {
		const json_t *index = json_object_get(json->aliases, json_string_value(json_fc));

		if (!index)
			ctf_fail(builder, "there is no alias '%.100s'", json_string_value(json_fc));
		return json->alias_classes[json_integer_value(index)];
	}
	name = ctf_json_string(builder, json_fc, "type", NULL);
	fc = new_field_class(builder, name);
	fc->is_signed = strstr(name, "-signed-");
	if (strstr(name, "-bit-"))
		fc->base = 16;
	if (strstr(name, "static-"))
		fc->length = ctf_json_number(builder, json_fc, "length", 0);
	if (strstr(name, "dynamic-"))
		fc->location = read_location(builder, json_fc, "length-field-location");

	if (fc->kind <= CTF_REAL) {
		read_number(builder, fc, json_fc, strstr(name, "fixed-"));
	} else if (fc->kind <= CTF_SIZED_STRING) {
		read_encoding(builder, fc, json_fc);
	} else if (fc->kind == CTF_ARRAY) {
		ctf_set_align(builder, fc,
			      ctf_json_number(builder, json_fc, "minimum-alignment", 1));
		fc->element = strstr(name, "-blob") ?
				      new_byte_class(builder) :
				      read_field_class(
					      json, json_object_get(json_fc, "element-field-class"),
					      depth + 1);
	} else {
		read_compound(json, fc, json_fc, depth);
	}
	return fc;
}

struct ctf_field_class *ctf_json_scope(struct ctf_json *json, const json_t *fragment,
				       const char *key)
{
	const json_t *json_fc = json_object_get(fragment, key);
	struct ctf_field_class *fc = json_fc ? read_field_class(json, json_fc, 1) : NULL;

	if (fc && fc->kind != CTF_STRUCT)
		ctf_fail(json->builder, "'%s' must be a structure", key);
	return fc;
}

void ctf_json_alias(struct ctf_json *json, const json_t *fragment)
{
	const char *name = ctf_json_string(json->builder, fragment, "name", NULL);
	struct ctf_field_class *fc =
		read_field_class(json, json_object_get(fragment, "field-class"), 1);

	json_object_set_new(json->aliases, name, json_integer(json->alias_count));
	*arena_push(&json->builder->scratch, json->alias_classes, json->alias_count) = fc;
}
