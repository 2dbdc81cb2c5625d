/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state and helpers shared by the stages that turn metadata into a trace class. Any stage can
 * fail by calling ctf_fail(), which does a longjmp().
 */

#ifndef CTF_BUILDER_H
#define CTF_BUILDER_H

#include <setjmp.h>

#include "ctf/trace_class.h"
#include "ctf/limits.h"

struct ctf_builder {
	/* The result. */
	struct ctf_trace_class *trace_class;
	/*
	 * Owns the field classes that the parsers create, which aliases may share. ctf_resolve()
	 * copies them into the trace class.
	 */
	struct arena scratch;
	/* The target of ctf_fail(). */
	jmp_buf failure;
	struct errmsg *errmsg;
	/* For error messages: "line" or "fragment" while a parser runs, and "" otherwise. */
	const char *position_unit;
	/* The number of the current line or fragment. */
	unsigned int position;
	/* The metadata ends inside a packet or a declaration. */
	bool is_truncated;
	/* The running total of ctf_add_complexity(). */
	size_t complexity;
	/* If set, this is passed to `cleanup` at the end, even after a failure. */
	void *cleanup_arg;
	void (*cleanup)(void *arg);
};

/* Sets the error message, prefixed with the parser's position, and jumps to `failure`. */
_Noreturn void ctf_fail(struct ctf_builder *builder, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Accounts for `count` more items of work. Fails if the total exceeds CTF_COMPLEXITY_MAX. */
void ctf_add_complexity(struct ctf_builder *builder, size_t count);

/* Copies a string into the arena of the trace class. */
const char *ctf_strdup(struct ctf_builder *builder, const char *text);

/* Helpers for the parsers. Each fails on a value that is invalid or over a limit. */
struct ctf_field_class *ctf_new_field_class(struct ctf_builder *builder, enum ctf_field_kind kind);
struct ctf_member *ctf_new_member(struct ctf_builder *builder, struct ctf_field_class *parent);
void ctf_set_align(struct ctf_builder *builder, struct ctf_field_class *fc, uint64_t align);
void ctf_set_bits(struct ctf_builder *builder, struct ctf_field_class *fc, uint64_t bits);
void ctf_check_depth(struct ctf_builder *builder, unsigned int depth);

#endif /* CTF_BUILDER_H */
