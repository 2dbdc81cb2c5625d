/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Error reporting and checks of the limits, for all stages. */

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
	if (*builder->position_unit)
		errmsg_set(builder->errmsg, "%s %u: %s", builder->position_unit, builder->position,
			   cause);
	else
		errmsg_set(builder->errmsg, "%s", cause);
	longjmp(builder->failure, 1);
}

void ctf_add_complexity(struct ctf_builder *builder, size_t count)
{
	builder->complexity += count;
	if (builder->complexity > CTF_COMPLEXITY_MAX)
		ctf_fail(builder, "it declares over %d fields, which is the limit",
			 CTF_COMPLEXITY_MAX);
}

const char *ctf_strdup(struct ctf_builder *builder, const char *text)
{
	return arena_strdup(&builder->trace_class->arena, text);
}

struct ctf_field_class *ctf_new_field_class(struct ctf_builder *builder, enum ctf_field_kind kind)
{
	struct ctf_field_class *fc = arena_new(&builder->scratch, struct ctf_field_class);

	ctf_add_complexity(builder, 1);
	fc->kind = kind;
	fc->align = kind == CTF_STRING || kind == CTF_SIZED_STRING ? 8 : 1;
	fc->code_unit_size = kind == CTF_STRING || kind == CTF_SIZED_STRING;
	fc->base = 10;
	return fc;
}

struct ctf_member *ctf_new_member(struct ctf_builder *builder, struct ctf_field_class *parent)
{
	if (parent->member_count == CTF_MEMBERS_MAX)
		ctf_fail(builder, "a type has over %d members, which is the limit",
			 CTF_MEMBERS_MAX);
	ctf_add_complexity(builder, 1);
	return arena_push(&builder->scratch, parent->members, parent->member_count);
}

void ctf_set_align(struct ctf_builder *builder, struct ctf_field_class *fc, uint64_t align)
{
	if (!align || align & (align - 1) || align > CTF_ALIGN_MAX)
		ctf_fail(builder, "the alignment %" PRIu64 " is not a power of two up to %d", align,
			 CTF_ALIGN_MAX);
	fc->align = align;
}

void ctf_set_bits(struct ctf_builder *builder, struct ctf_field_class *fc, uint64_t bits)
{
	if (fc->kind == CTF_REAL && bits != 32 && bits != 64)
		ctf_fail(builder, "a real number has %" PRIu64 " bits; 32 and 64 can be read",
			 bits);
	if (!bits || bits > 64)
		ctf_fail(builder, "a number has %" PRIu64 " bits; 1 to 64 can be read", bits);
	fc->bits = bits;
}

void ctf_check_depth(struct ctf_builder *builder, unsigned int depth)
{
	if (depth > CTF_NESTING_MAX)
		ctf_fail(builder, "types nest over %d deep, which is the limit", CTF_NESTING_MAX);
}
