/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parser of CTF 1.8's metadata language, in three layers: tokens, types, and blocks. */

#ifndef CTF_TSDL_H
#define CTF_TSDL_H

#include "ctf/builder.h"

struct token {
	enum {
		TOKEN_END,
		TOKEN_WORD,
		TOKEN_NUMBER,
		TOKEN_STRING,
		TOKEN_SIGN
	} kind;
	/* Of a string, what is between the quotes. */
	const char *text;
	size_t len;
	uint64_t number;
};

#define NAME_BUCKETS 1024

struct tsdl {
	struct ctf_builder *builder;
	const char *next, *end;
	struct token token;
	unsigned int depth;
	/* Named types, by hash and newest first. */
	struct type_name *buckets[NAME_BUCKETS], *newest;
};

/* The right side of `=`. */
struct tsdl_value {
	bool is_number, negative;
	uint64_t number;
	/* As it was written, but a string is without its quotes. It may be in the scratch arena. */
	const char *text;
};

/* tsdl_token.c */
void tsdl_advance(struct tsdl *tsdl);
struct token tsdl_peek(const struct tsdl *tsdl);
bool token_is(const struct token *token, const char *text);
bool tsdl_accept(struct tsdl *tsdl, const char *text);
void tsdl_expect(struct tsdl *tsdl, const char *text);
_Noreturn void tsdl_unexpected(struct tsdl *tsdl, const char *wanted);
/* Takes a word, or a string. The result is in the layout's arena. */
const char *tsdl_word(struct tsdl *tsdl);
/* Takes words with dots between. The result is in the scratch arena. */
const char *tsdl_path(struct tsdl *tsdl);
struct tsdl_value tsdl_value(struct tsdl *tsdl);
uint64_t tsdl_number(struct tsdl *tsdl, const struct tsdl_value *value);
/* Returns the index in `choices`, in which `|` divides the choices and a space their spellings. */
int tsdl_choice(struct tsdl *tsdl, const struct tsdl_value *value, const char *choices);

/* tsdl_type.c */
struct ctf_type *tsdl_type(struct tsdl *tsdl);
/* Takes a typealias or a typedef, if one comes next. */
bool tsdl_accept_naming(struct tsdl *tsdl);
/* Forgets the names that are newer than `mark`, which was `newest` as their block began. */
void tsdl_forget_names(struct tsdl *tsdl, const struct type_name *mark);
enum ctf_order tsdl_order(struct tsdl *tsdl, const struct tsdl_value *value);

#endif /* CTF_TSDL_H */
