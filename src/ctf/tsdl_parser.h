/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state of the TSDL parser. */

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
	/* Of a string, what is between the quotes. */
	const char *text;
	size_t len;
	uint64_t number;
};

#define NAME_BUCKETS 1024

struct tsdl_parser {
	struct ctf_builder *builder;
	const char *next, *end;
	struct tsdl_token token;
	unsigned int depth;
	/* Named types, by hash and newest first. */
	struct type_name *buckets[NAME_BUCKETS], *newest;
};

#endif /* CTF_TSDL_PARSER_H */
