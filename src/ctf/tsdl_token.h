/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* TSDL's tokens and constants. */

#ifndef CTF_TSDL_TOKEN_H
#define CTF_TSDL_TOKEN_H

#include "ctf/tsdl_parser.h"

/* The right side of `=`. */
struct tsdl_value {
	bool is_number, negative;
	uint64_t number;
	/* As it was written, but a string is without its quotes. It may be in the scratch arena. */
	const char *text;
};

void tsdl_advance(struct tsdl_parser *tsdl);
struct tsdl_token tsdl_peek(const struct tsdl_parser *tsdl);
bool tsdl_token_is(const struct tsdl_token *token, const char *text);
bool tsdl_accept(struct tsdl_parser *tsdl, const char *text);
void tsdl_expect(struct tsdl_parser *tsdl, const char *text);
_Noreturn void tsdl_unexpected(struct tsdl_parser *tsdl, const char *wanted);
/* Takes a word, or a string. The result is in the layout's arena. */
const char *tsdl_name(struct tsdl_parser *tsdl);
/* Takes words with dots between. The result is in the scratch arena. */
const char *tsdl_path(struct tsdl_parser *tsdl);
struct tsdl_value tsdl_value(struct tsdl_parser *tsdl);
uint64_t tsdl_number(struct tsdl_parser *tsdl, const struct tsdl_value *value);
/* Returns the index in `choices`, in which `|` divides the choices and a space their spellings. */
int tsdl_choice(struct tsdl_parser *tsdl, const struct tsdl_value *value, const char *choices);

#endif /* CTF_TSDL_TOKEN_H */
