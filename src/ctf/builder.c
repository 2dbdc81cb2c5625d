/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the stages share: failure, and the limits. */

#include "ctf/builder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void ctf_fail(struct ctf_builder *builder, const char *format, ...)
{
	char cause[512];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	if (*builder->unit)
		errmsg_set(builder->errmsg, "%s %u: %s", builder->unit, builder->place, cause);
	else
		errmsg_set(builder->errmsg, "%s", cause);
	longjmp(builder->failure, 1);
}

void ctf_spend(struct ctf_builder *builder, size_t count)
{
	builder->types += count;
	if (builder->types > CTF_TYPES_MAX)
		ctf_fail(builder, "it declares over %d fields, which is the limit", CTF_TYPES_MAX);
}

const char *ctf_keep(struct ctf_builder *builder, const char *text)
{
	return arena_strdup(&builder->layout->arena, text);
}

struct ctf_type *ctf_new_type(struct ctf_builder *builder, enum ctf_kind kind)
{
	struct ctf_type *type = arena_new(&builder->scratch, struct ctf_type);

	ctf_spend(builder, 1);
	type->kind = kind;
	type->align = kind == CTF_STRING || kind == CTF_TEXT ? 8 : 1;
	type->unit = kind == CTF_STRING || kind == CTF_TEXT;
	type->base = 10;
	return type;
}

struct ctf_member *ctf_new_member(struct ctf_builder *builder, struct ctf_type *parent)
{
	if (parent->member_count == CTF_MEMBERS_MAX)
		ctf_fail(builder, "a type has over %d members, which is the limit",
			 CTF_MEMBERS_MAX);
	ctf_spend(builder, 1);
	return arena_push(&builder->scratch, parent->members, parent->member_count);
}

void ctf_set_align(struct ctf_builder *builder, struct ctf_type *type, uint64_t align)
{
	if (!align || align & (align - 1) || align > CTF_ALIGN_MAX)
		ctf_fail(builder, "the alignment %" PRIu64 " is not a power of two up to %d", align,
			 CTF_ALIGN_MAX);
	type->align = align;
}

void ctf_set_bits(struct ctf_builder *builder, struct ctf_type *type, uint64_t bits)
{
	if (type->kind == CTF_REAL && bits != 32 && bits != 64)
		ctf_fail(builder, "a real number has %" PRIu64 " bits; 32 and 64 can be read",
			 bits);
	if (!bits || bits > 64)
		ctf_fail(builder, "a number has %" PRIu64 " bits; 1 to 64 can be read", bits);
	type->bits = bits;
}

void ctf_check_depth(struct ctf_builder *builder, unsigned int depth)
{
	if (depth > CTF_NESTING_MAX)
		ctf_fail(builder, "types nest over %d deep, which is the limit", CTF_NESTING_MAX);
}
