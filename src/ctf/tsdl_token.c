/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* TSDL has the tokens, comments and escape sequences of C. */

#include "ctf/tsdl_token.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PATH_MAX_LEN 4096

static bool starts_with(const struct tsdl_parser *tsdl, const char *at, const char *text)
{
	return (size_t)(tsdl->end - at) >= strlen(text) && !memcmp(at, text, strlen(text));
}

/* Skips white space and comments. An unterminated comment extends to the end of the text. */
static const char *skip_blank(const struct tsdl_parser *tsdl, const char *at, unsigned int *line)
{
	for (const char *comment_end = NULL; at < tsdl->end; at++) {
		*line += *at == '\n';
		if (comment_end && starts_with(tsdl, at, comment_end)) {
			at += strlen(comment_end) - 1;
			comment_end = NULL;
		} else if (!comment_end &&
			   (starts_with(tsdl, at, "/*") || starts_with(tsdl, at, "//"))) {
			comment_end = *++at == '*' ? "*/" : "\n";
		} else if (!comment_end && *at && !isspace((unsigned char)*at)) {
			break;
		}
	}
	return at;
}

static void read_number(const struct tsdl_parser *tsdl, struct tsdl_token *token)
{
	char digits[32] = "", *end;

	memcpy(digits, token->text, token->len < sizeof(digits) ? token->len : 0);
	errno = 0;
	token->number = strtoull(digits, &end, 0);
	/*
	 * A malformed number at the end of the text may only be truncated, so it is no error here.
	 */
	if ((errno || end == digits || end[strspn(end, "uUlL")]) &&
	    token->text + token->len < tsdl->end)
		ctf_fail(tsdl->builder, "'%.*s' is not a number of up to 64 bits",
			 (int)(token->len < 40 ? token->len : 40), token->text);
}

static const char *lex(const struct tsdl_parser *tsdl, struct tsdl_token *token, unsigned int *line)
{
	const char *start = skip_blank(tsdl, tsdl->next, line), *at = start;

	*token = (struct tsdl_token){ .kind = TOKEN_END, .text = start };
	if (at == tsdl->end)
		return at;
	/* A character constant is treated as a string. */
	if (*at == '"' || *at == '\'') {
		for (at++; at < tsdl->end && *at != *start; at++)
			at += *at == '\\' && at + 1 < tsdl->end;
		if (at == tsdl->end)
			return at;
		*token = (struct tsdl_token){ .kind = TOKEN_STRING, start + 1, at - start - 1 };
		return at + 1;
	}
	while (at < tsdl->end && (isalnum((unsigned char)*at) || *at == '_'))
		at++;
	if (at > start) {
		token->kind = isdigit((unsigned char)*start) ? TOKEN_NUMBER : TOKEN_IDENTIFIER;
	} else {
		token->kind = TOKEN_PUNCTUATOR;
		at += starts_with(tsdl, at, "...") ? 3 : starts_with(tsdl, at, ":=") ? 2 : 1;
	}
	token->len = at - start;
	if (token->kind == TOKEN_NUMBER)
		read_number(tsdl, token);
	return at;
}

void tsdl_advance(struct tsdl_parser *tsdl)
{
	tsdl->next = lex(tsdl, &tsdl->token, &tsdl->builder->position);
	/* Once the text is used up, any syntax error is caused by truncation. */
	tsdl->builder->is_truncated |= tsdl->next == tsdl->end;
}

struct tsdl_token tsdl_peek(const struct tsdl_parser *tsdl)
{
	unsigned int line = 0;
	struct tsdl_token token;

	lex(tsdl, &token, &line);
	return token;
}

bool tsdl_token_is(const struct tsdl_token *token, const char *text)
{
	return token->kind != TOKEN_STRING && token->len == strlen(text) &&
	       !memcmp(token->text, text, token->len);
}

bool tsdl_accept(struct tsdl_parser *tsdl, const char *text)
{
	if (!tsdl_token_is(&tsdl->token, text))
		return false;
	tsdl_advance(tsdl);
	return true;
}

void tsdl_unexpected(struct tsdl_parser *tsdl, const char *wanted)
{
	const struct tsdl_token *token = &tsdl->token;

	if (token->kind == TOKEN_END)
		ctf_fail(tsdl->builder, "it is cut short, where %s should come", wanted);
	ctf_fail(tsdl->builder, "found '%.*s' where %s should come",
		 (int)(token->len < 40 ? token->len : 40), token->text, wanted);
}

void tsdl_expect(struct tsdl_parser *tsdl, const char *text)
{
	if (!tsdl_accept(tsdl, text))
		tsdl_unexpected(tsdl, text);
}

/* Works in place, since an escape sequence is never shorter than its character. */
static void unescape(char *text)
{
	static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
	char *out = text;

	for (const char *in = text; *in;) {
		const char *letter;
		bool hex;
		char digits[4] = "", *end;

		if (*in != '\\' || !in[1]) {
			*out++ = *in++;
			continue;
		}
		letter = strchr(letters, *++in);
		hex = *in == 'x' && isxdigit((unsigned char)in[1]);
		if (hex || (*in >= '0' && *in <= '7')) {
			in += hex;
			memcpy(digits, in, strnlen(in, 3 - hex));
			*out++ = strtol(digits, &end, hex ? 16 : 8);
			in += end - digits;
		} else {
			*out++ = letter ? codes[letter - letters] : *in;
			in++;
		}
	}
	*out = '\0';
}

const char *tsdl_name(struct tsdl_parser *tsdl)
{
	char *name;

	if (tsdl->token.kind != TOKEN_IDENTIFIER && tsdl->token.kind != TOKEN_STRING)
		tsdl_unexpected(tsdl, "a name");
	name = arena_strndup(&tsdl->builder->trace_class->arena, tsdl->token.text, tsdl->token.len);
	unescape(name);
	tsdl_advance(tsdl);
	return name;
}

const char *tsdl_path(struct tsdl_parser *tsdl)
{
	char path[PATH_MAX_LEN];
	size_t len = 0;

	do {
		if (tsdl->token.kind != TOKEN_IDENTIFIER || tsdl->token.len >= sizeof(path) - len)
			tsdl_unexpected(tsdl, "a name of up to 4,095 bytes");
		memcpy(path + len, tsdl->token.text, tsdl->token.len);
		len += tsdl->token.len;
		path[len++] = '.';
		tsdl_advance(tsdl);
	} while (tsdl_accept(tsdl, "."));
	return arena_strndup(&tsdl->builder->scratch, path, len - 1);
}

struct tsdl_value tsdl_value(struct tsdl_parser *tsdl)
{
	struct tsdl_value value = { .negative = tsdl_accept(tsdl, "-"), .text = "" };

	if (value.negative || tsdl_accept(tsdl, "+") || tsdl->token.kind == TOKEN_NUMBER) {
		if (tsdl->token.kind != TOKEN_NUMBER)
			tsdl_unexpected(tsdl, "a number");
		value.is_number = true;
		value.number = value.negative ? -tsdl->token.number : tsdl->token.number;
		value.text =
			arena_strndup(&tsdl->builder->scratch, tsdl->token.text, tsdl->token.len);
		tsdl_advance(tsdl);
	} else {
		value.text = tsdl->token.kind == TOKEN_STRING ? tsdl_name(tsdl) : tsdl_path(tsdl);
	}
	return value;
}

uint64_t tsdl_number(struct tsdl_parser *tsdl, const struct tsdl_value *value)
{
	if (!value->is_number)
		ctf_fail(tsdl->builder, "found '%.40s' where a number should come", value->text);
	return value->number;
}

int tsdl_choice(struct tsdl_parser *tsdl, const struct tsdl_value *value, const char *choices)
{
	int index = 0;

	for (const char *choice = choices;; choice++) {
		size_t len = strcspn(choice, " |");

		if (len == strlen(value->text) && !strncasecmp(choice, value->text, len))
			return index;
		choice += len;
		if (!*choice)
			ctf_fail(tsdl->builder, "'%.40s' is not one of %s", value->text, choices);
		index += *choice == '|';
	}
}
