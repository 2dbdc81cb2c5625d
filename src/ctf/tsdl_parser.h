/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state that the layers of the TSDL parser share. */

#ifndef CTF_TSDL_PARSER_H
#define CTF_TSDL_PARSER_H

#include "ctf/builder.h"

struct tsdl_token {
	enum {
		TOKEN_END,
		TOKEN_IDENTIFIER,
		TOKEN_NUMBER,
		TOKEN_STRING,
		TOKEN_PUNCTUATOR
	} kind;
	/* Points into the metadata. For a string, it excludes the quotes. */
	const char *text;
	size_t len;
	/* The value of a TOKEN_NUMBER. */
	uint64_t number;
};

#define NAME_BUCKETS 1024

struct tsdl_parser {
	struct ctf_builder *builder;
	/* The text that follows the current token. */
	const char *next, *end;
	/* The current token, which has not been consumed yet. */
	struct tsdl_token token;
	/* The nesting depth of the type that is being parsed. */
	unsigned int depth;
	/* A hash table of the named types in scope. Each chain has the newest first. */
	struct type_name *buckets[NAME_BUCKETS];
	/* The same names as a stack, for tsdl_leave_scope(). */
	struct type_name *newest;
};

#endif /* CTF_TSDL_PARSER_H */
