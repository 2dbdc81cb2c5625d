/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The TSDL lexer, and the parsing of names and constants. A syntax error calls ctf_fail(). */

#ifndef CTF_TSDL_TOKEN_H
#define CTF_TSDL_TOKEN_H

#include "ctf/tsdl_parser.h"

/* The right-hand side of `=`. */
struct tsdl_value {
	bool is_number, negative;
	uint64_t number;
	/* The source text, without a string's quotes. It may be in the scratch arena. */
	const char *text;
};

/* Consumes the current token. */
void tsdl_advance(struct tsdl_parser *tsdl);

/* Returns the token after the current one. */
struct tsdl_token tsdl_peek(const struct tsdl_parser *tsdl);
bool tsdl_token_is(const struct tsdl_token *token, const char *text);

/* Consumes the current token if it is `text`, and returns whether it was. */
bool tsdl_accept(struct tsdl_parser *tsdl, const char *text);

/* Consumes the current token, and fails unless it is `text`. */
void tsdl_expect(struct tsdl_parser *tsdl, const char *text);

/* Fails with a message that `wanted` was expected instead of the current token. */
_Noreturn void tsdl_unexpected(struct tsdl_parser *tsdl, const char *wanted);

/* Consumes an identifier or a string. The result is in the arena of the trace class. */
const char *tsdl_name(struct tsdl_parser *tsdl);

/* Consumes identifiers joined by dots. The result is in the scratch arena. */
const char *tsdl_path(struct tsdl_parser *tsdl);

/* Consumes a number, a string or a path. */
struct tsdl_value tsdl_value(struct tsdl_parser *tsdl);

/* Fails unless `value` is a number. */
uint64_t tsdl_number(struct tsdl_parser *tsdl, const struct tsdl_value *value);

/*
 * Returns the index of `value` in `choices`, or fails. `|` separates the choices, and a space
 * separates the spellings of one choice, as in "false 0|true 1".
 */
int tsdl_choice(struct tsdl_parser *tsdl, const struct tsdl_value *value, const char *choices);

#endif /* CTF_TSDL_TOKEN_H */
