/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The stages from metadata to a layout. Any of them can give up, by a jump. */

#ifndef CTF_BUILDER_H
#define CTF_BUILDER_H

#include <setjmp.h>

#include "ctf/layout.h"
#include "ctf/limits.h"

struct ctf_builder {
	struct ctf_layout *trace_class;
	/* For the parsers' types, which share their parts. The layout gets copies. */
	struct arena scratch;
	jmp_buf failure;
	struct errmsg *errmsg;
	/* Where a parser is, for messages; "" afterwards. */
	const char *position_unit;
	unsigned int position;
	/* The metadata ended too early. */
	bool is_truncated;
	size_t complexity;
	/* What a stage holds that no arena owns, and how to free it. */
	void *cleanup_arg;
	void (*cleanup)(void *held);
};

_Noreturn void ctf_fail(struct ctf_builder *builder, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Counts `count` more against CTF_COMPLEXITY_MAX. */
void ctf_add_complexity(struct ctf_builder *builder, size_t count);

/* Copies a text into the layout. */
const char *ctf_strdup(struct ctf_builder *builder, const char *text);

/* For parsers. */
struct ctf_type *ctf_new_field_class(struct ctf_builder *builder, enum ctf_field_kind kind);
struct ctf_member *ctf_new_member(struct ctf_builder *builder, struct ctf_type *parent);
void ctf_set_align(struct ctf_builder *builder, struct ctf_type *fc, uint64_t align);
void ctf_set_bits(struct ctf_builder *builder, struct ctf_type *fc, uint64_t bits);
void ctf_check_depth(struct ctf_builder *builder, unsigned int depth);

#endif /* CTF_BUILDER_H */
