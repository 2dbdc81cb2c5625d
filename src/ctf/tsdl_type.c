/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A recursive descent parser. All of TSDL's recursion is in this file. */

#include "ctf/tsdl_type.h"

#include <stdio.h>
#include <string.h>

#define NAME_SIZE 1024

/* A named type, such as "unsigned long" or "struct packet_context". */
struct type_name {
	const char *name;
	struct ctf_field_class *fc;
	struct type_name *next_in_bucket, *older;
};

static struct type_name **bucket_of(struct tsdl_parser *tsdl, const char *name)
{
	unsigned int hash = 0;

	while (*name)
		hash = hash * 31 + (unsigned char)*name++;
	return &tsdl->buckets[hash % NAME_BUCKETS];
}

static struct ctf_field_class *define(struct tsdl_parser *tsdl, const char *name,
				      struct ctf_field_class *fc)
{
	struct type_name *entry = arena_new(&tsdl->builder->scratch, struct type_name);
	struct type_name **bucket = bucket_of(tsdl, name);

	ctf_add_complexity(tsdl->builder, 1);
	*entry = (struct type_name){ arena_strdup(&tsdl->builder->scratch, name), fc, *bucket,
				     tsdl->newest };
	*bucket = tsdl->newest = entry;
	return fc;
}

static struct ctf_field_class *look_up(struct tsdl_parser *tsdl, const char *name)
{
	for (const struct type_name *entry = *bucket_of(tsdl, name); entry;
	     entry = entry->next_in_bucket)
		if (!strcmp(entry->name, name))
			return entry->fc;
	ctf_fail(tsdl->builder, "there is no type '%.100s'", name);
}

void tsdl_leave_scope(struct tsdl_parser *tsdl, const struct type_name *outer_scope)
{
	for (; tsdl->newest != outer_scope; tsdl->newest = tsdl->newest->older)
		*bucket_of(tsdl, tsdl->newest->name) = tsdl->newest->next_in_bucket;
}

static void append_token(struct tsdl_parser *tsdl, char name[NAME_SIZE])
{
	size_t len = strlen(name);

	if (tsdl->token.len + 2 > NAME_SIZE - len)
		tsdl_unexpected(tsdl, "a shorter name");
	snprintf(name + len, NAME_SIZE - len, "%s%.*s", len ? " " : "", (int)tsdl->token.len,
		 tsdl->token.text);
	tsdl_advance(tsdl);
}

static bool is_part_of_name(const struct tsdl_token *token)
{
	return token->kind == TOKEN_IDENTIFIER || tsdl_token_is(token, "*");
}

/*
 * Reads a type name of several words. With `has_declarator`, the last word is not consumed, because
 * it is the name being declared.
 */
static void read_name(struct tsdl_parser *tsdl, char name[NAME_SIZE], bool has_declarator)
{
	*name = '\0';
	while (is_part_of_name(&tsdl->token)) {
		struct tsdl_token next = tsdl_peek(tsdl);

		if (has_declarator && *name && !is_part_of_name(&next))
			break;
		append_token(tsdl, name);
	}
	if (!*name)
		tsdl_unexpected(tsdl, "a type");
}

enum ctf_byte_order tsdl_byte_order(struct tsdl_parser *tsdl, const struct tsdl_value *value)
{
	return tsdl_choice(tsdl, value, "native|le|be network");
}

static void set_map(struct tsdl_parser *tsdl, struct ctf_field_class *fc, const char *map)
{
	const char *name = strchr(map, '.');

	if (!strncmp(map, "clock.", strlen("clock.")))
		fc->clock_name = arena_strndup(&tsdl->builder->trace_class->arena, name + 1,
					       strcspn(name + 1, "."));
}

/*
 * Parses an integer, floating point or string type. Unknown attributes are ignored, since they do
 * not affect decoding.
 */
static struct ctf_field_class *read_basic(struct tsdl_parser *tsdl, enum ctf_field_kind kind)
{
	struct ctf_field_class *fc = ctf_new_field_class(tsdl->builder, kind);
	uint64_t bits = 0, align = 0;

	if (kind == CTF_STRING && !tsdl_token_is(&tsdl->token, "{"))
		return fc;
	for (tsdl_expect(tsdl, "{"); !tsdl_accept(tsdl, "}"); tsdl_expect(tsdl, ";")) {
		const char *key = tsdl_path(tsdl);
		struct tsdl_value value;

		tsdl_expect(tsdl, "=");
		value = tsdl_value(tsdl);
		if (!strcmp(key, "size") || !strcmp(key, "exp_dig") || !strcmp(key, "mant_dig"))
			bits += tsdl_number(tsdl, &value);
		else if (!strcmp(key, "align"))
			align = tsdl_number(tsdl, &value) ?: UINT64_MAX;
		else if (!strcmp(key, "signed"))
			fc->is_signed = tsdl_choice(tsdl, &value, "false 0|true 1");
		else if (!strcmp(key, "byte_order"))
			fc->byte_order = tsdl_byte_order(tsdl, &value);
		else if (!strcmp(key, "encoding") && kind == CTF_INTEGER)
			fc->code_unit_size = tsdl_choice(tsdl, &value, "none|utf8 utf-8 ascii");
		else if (!strcmp(key, "map"))
			set_map(tsdl, fc, value.text);
		else if (!strcmp(key, "base"))
			fc->base = (uint8_t[]){ 10, 16, 8, 2 }[tsdl_choice(
				tsdl, &value,
				"decimal dec d i u 10|hexadecimal hex x p 16|octal oct o 8|binary bin b 2")];
	}
	if (kind != CTF_STRING) {
		ctf_set_bits(tsdl->builder, fc, bits);
		ctf_set_align(tsdl->builder, fc, align ?: bits % 8 ? 1 : 8);
	}
	return fc;
}

static const char *unescaped(const char *name)
{
	return name + (*name == '_');
}

static const struct ctf_field_location *location_of(struct tsdl_parser *tsdl, const char *path)
{
	static const char *const origins[CTF_SCOPE_COUNT] = {
		"trace.packet.header.",	 "stream.packet.context.", "stream.event.header.",
		"stream.event.context.", "event.context.",	   "event.fields.",
	};
	struct arena *arena = &tsdl->builder->scratch;
	struct ctf_field_location *location = arena_new(arena, struct ctf_field_location);
	char *rest;

	while (location->origin < CTF_SCOPE_COUNT &&
	       strncmp(path, origins[location->origin], strlen(origins[location->origin])) != 0)
		location->origin++;
	if (location->origin < CTF_SCOPE_COUNT)
		path += strlen(origins[location->origin]);
	rest = arena_strdup(arena, path);
	while (rest)
		*arena_push(arena, location->path, location->path_len) =
			unescaped(strsep(&rest, "."));
	return location;
}

/* In a[2][3], the first length is that of the outer array. */
static struct ctf_field_class *read_dimensions(struct tsdl_parser *tsdl,
					       struct ctf_field_class *element)
{
	struct ctf_field_class *array;
	struct tsdl_value length;

	if (!tsdl_accept(tsdl, "["))
		return element;
	length = tsdl_value(tsdl);
	tsdl_expect(tsdl, "]");
	ctf_check_depth(tsdl->builder, ++tsdl->depth);
	element = read_dimensions(tsdl, element);
	tsdl->depth--;

	array = ctf_new_field_class(tsdl->builder,
				    element->kind == CTF_INTEGER && element->code_unit_size &&
						    element->bits == 8 && element->align == 8 ?
					    CTF_SIZED_STRING :
					    CTF_ARRAY);
	array->element = array->kind == CTF_ARRAY ? element : NULL;
	array->length = length.number;
	array->location = length.is_number ? NULL : location_of(tsdl, length.text);
	return array;
}

static struct ctf_field_class *read_type(struct tsdl_parser *tsdl, bool has_declarator);

static void read_members(struct tsdl_parser *tsdl, struct ctf_field_class *parent)
{
	const struct type_name *outer_scope = tsdl->newest;

	while (!tsdl_accept(tsdl, "}")) {
		struct ctf_field_class *fc;

		if (tsdl_accept_alias(tsdl))
			continue;
		fc = read_type(tsdl, true);
		while (!tsdl_token_is(&tsdl->token, ";")) {
			struct ctf_member *member = ctf_new_member(tsdl->builder, parent);

			member->raw_name = tsdl_name(tsdl);
			member->name = unescaped(member->raw_name);
			member->fc = read_dimensions(tsdl, fc);
			if (!tsdl_accept(tsdl, ","))
				break;
		}
		tsdl_expect(tsdl, ";");
	}
	tsdl_leave_scope(tsdl, outer_scope);
}

/* Consumes `struct`, `variant` or `enum`, and the tag after it. Returns whether there is a tag. */
static bool read_tag(struct tsdl_parser *tsdl, char name[NAME_SIZE])
{
	*name = '\0';
	append_token(tsdl, name);
	if (tsdl->token.kind != TOKEN_IDENTIFIER)
		return false;
	append_token(tsdl, name);
	return true;
}

static struct ctf_field_class *copy_of(struct tsdl_parser *tsdl, const struct ctf_field_class *fc)
{
	return memcpy(ctf_new_field_class(tsdl->builder, fc->kind), fc, sizeof(*fc));
}

static struct ctf_field_class *read_compound(struct tsdl_parser *tsdl, enum ctf_field_kind kind)
{
	char name[NAME_SIZE];
	bool named = read_tag(tsdl, name);
	const struct ctf_field_location *selector = NULL;
	struct ctf_field_class *fc;
	struct tsdl_token next;
	bool defines;

	if (kind == CTF_VARIANT && tsdl_accept(tsdl, "<")) {
		selector = location_of(tsdl, tsdl_path(tsdl));
		tsdl_expect(tsdl, ">");
	}
	defines = tsdl_accept(tsdl, "{");
	fc = defines ? ctf_new_field_class(tsdl->builder, kind) :
		       copy_of(tsdl, look_up(tsdl, name));
	if (defines)
		read_members(tsdl, fc);
	fc->location = selector ?: fc->location;

	/* Look for the parenthesis, because a member may also be named "align". */
	next = tsdl_peek(tsdl);
	if (kind == CTF_STRUCT && tsdl_token_is(&next, "(") && tsdl_accept(tsdl, "align")) {
		struct tsdl_value align;

		tsdl_expect(tsdl, "(");
		align = tsdl_value(tsdl);
		ctf_set_align(tsdl->builder, fc, tsdl_number(tsdl, &align));
		tsdl_expect(tsdl, ")");
	}
	return defines && named ? define(tsdl, name, fc) : fc;
}

static uint64_t read_enum_value(struct tsdl_parser *tsdl)
{
	struct tsdl_value value = tsdl_value(tsdl);

	return tsdl_number(tsdl, &value);
}

static struct ctf_field_class *read_enum(struct tsdl_parser *tsdl)
{
	char name[NAME_SIZE];
	bool named = read_tag(tsdl, name), has_base = tsdl_accept(tsdl, ":");
	struct ctf_field_class *fc;
	uint64_t next = 0;

	if (!has_base && !tsdl_token_is(&tsdl->token, "{"))
		return look_up(tsdl, name);
	fc = copy_of(tsdl, has_base ? read_type(tsdl, false) : look_up(tsdl, "int"));
	if (fc->kind != CTF_INTEGER || fc->is_enum)
		ctf_fail(tsdl->builder, "an enumeration needs an integer type");
	fc->is_enum = true;
	fc->code_unit_size = 0;
	for (tsdl_expect(tsdl, "{"); !tsdl_token_is(&tsdl->token, "}");) {
		struct ctf_range *range = arena_push(&tsdl->builder->trace_class->arena,
						     fc->mappings.items, fc->mappings.count);

		ctf_add_complexity(tsdl->builder, 1);
		range->label = tsdl_name(tsdl);
		range->low = tsdl_accept(tsdl, "=") ? read_enum_value(tsdl) : next;
		range->high = tsdl_accept(tsdl, "...") ? read_enum_value(tsdl) : range->low;
		next = range->high + 1;
		if (!tsdl_accept(tsdl, ","))
			break;
	}
	tsdl_expect(tsdl, "}");
	return named ? define(tsdl, name, fc) : fc;
}

static struct ctf_field_class *read_type(struct tsdl_parser *tsdl, bool has_declarator)
{
	struct ctf_field_class *fc;
	char name[NAME_SIZE];

	ctf_check_depth(tsdl->builder, ++tsdl->depth);
	if (tsdl_accept(tsdl, "integer")) {
		fc = read_basic(tsdl, CTF_INTEGER);
	} else if (tsdl_accept(tsdl, "floating_point")) {
		fc = read_basic(tsdl, CTF_REAL);
	} else if (tsdl_accept(tsdl, "string")) {
		fc = read_basic(tsdl, CTF_STRING);
	} else if (tsdl_token_is(&tsdl->token, "struct")) {
		fc = read_compound(tsdl, CTF_STRUCT);
	} else if (tsdl_token_is(&tsdl->token, "variant")) {
		fc = read_compound(tsdl, CTF_VARIANT);
	} else if (tsdl_token_is(&tsdl->token, "enum")) {
		fc = read_enum(tsdl);
	} else {
		read_name(tsdl, name, has_declarator);
		fc = look_up(tsdl, name);
	}
	tsdl->depth--;
	return fc;
}

struct ctf_field_class *tsdl_type(struct tsdl_parser *tsdl)
{
	return read_type(tsdl, false);
}

bool tsdl_accept_alias(struct tsdl_parser *tsdl)
{
	struct ctf_field_class *fc;
	char name[NAME_SIZE];

	if (tsdl_accept(tsdl, "typealias")) {
		fc = read_dimensions(tsdl, read_type(tsdl, false));
		tsdl_expect(tsdl, ":=");
		read_name(tsdl, name, false);
		define(tsdl, name, fc);
	} else if (tsdl_accept(tsdl, "typedef")) {
		fc = read_type(tsdl, true);
		do {
			read_name(tsdl, name, false);
			define(tsdl, name, read_dimensions(tsdl, fc));
		} while (tsdl_accept(tsdl, ","));
	} else {
		return false;
	}
	tsdl_expect(tsdl, ";");
	return true;
}
