/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The syntax of lttng-event-rule(7). Unlike in C, & ^ and | bind more tightly than comparisons. */

#include "config.h"

#include "filter/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define FILTER_TERMS_MAX 4096
#define FILTER_NESTING_MAX 64

/* A sign comes before those that it starts with. */
static const struct sign {
	const char *text;
	enum operation operation;
	int strength;
} binary_signs[] = {
	{ "||", OP_OR, 1 },	    { "&&", OP_AND, 2 },	   { "==", OP_EQUAL, 3 },
	{ "!=", OP_UNEQUAL, 3 },    { "<<", OP_SHIFT_LEFT, 8 },	   { ">>", OP_SHIFT_RIGHT, 8 },
	{ "<=", OP_LESS_EQUAL, 4 }, { ">=", OP_GREATER_EQUAL, 4 }, { "<", OP_LESS, 4 },
	{ ">", OP_GREATER, 4 },	    { "|", OP_BIT_OR, 5 },	   { "^", OP_BIT_XOR, 6 },
	{ "&", OP_BIT_AND, 7 },
};

struct parser {
	struct expression *expression;
	struct arena *arena;
	const char *at;
	unsigned int terms, depth;
	struct errmsg *errmsg;
};

static struct term *refuse(struct parser *parser, const char *cause)
{
	if (*parser->at)
		errmsg_set(parser->errmsg, "%s, at '%.30s'", cause, parser->at);
	else
		errmsg_set(parser->errmsg, "%s, at the end", cause);
	return NULL;
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static struct term *new_term(struct parser *parser, struct term term)
{
	if (++parser->terms > FILTER_TERMS_MAX)
		return refuse(parser, "the expression is over the limit of 4,096 terms");
	return memcpy(arena_new(parser->arena, struct term), &term, sizeof(term));
}

static struct term *read_number(struct parser *parser)
{
	struct ctf_value value = { .kind = VALUE_UNSIGNED };
	char *end;

	errno = 0;
	value.integer = strtoull(parser->at, &end, 0);
	if (*end == '.' || *end == 'e' || *end == 'E') {
		errno = 0;
		value = (struct ctf_value){ .kind = VALUE_REAL, .real = strtod(parser->at, &end) };
	}
	end += strspn(end, "uUlL");
	if (!errno && end != parser->at && *end && strchr("nmsKMG", *end))
		return refuse(parser, "as in LTTng, a number has no unit: write 10 ms as 10e6");
	if (errno || end == parser->at || isalnum((unsigned char)*end) || *end == '.')
		return refuse(parser, "a number is malformed or too large");
	parser->at = end;
	return new_term(parser, (struct term){ OP_CONSTANT, .constant = value });
}

static struct term *read_string(struct parser *parser)
{
	const char *start = parser->at + 1, *end = start;

	for (; *end != '"'; end += 1 + (*end == '\\' && end[1]))
		if (!*end)
			return refuse(parser, "a string has no end");
	parser->at = end + 1;
	return new_term(parser,
			(struct term){ OP_CONSTANT, .constant = value_of_text(arena_strndup(
							    parser->arena, start, end - start)) });
}

static struct term *read_field(struct parser *parser)
{
	struct expression *expression = parser->expression;
	struct reference *field = reference_parse(parser->arena, &parser->at);

	if (!field)
		return refuse(parser, *parser->at == '\'' ?
					      "a string takes double quotes" :
					      "a field, a number or a string should come");
	*arena_push(parser->arena, expression->fields, expression->field_count) = field;
	return new_term(parser, (struct term){ OP_FIELD, .field = field });
}

static struct term *read_binary(struct parser *parser, int strength);

static struct term *read_unary(struct parser *parser)
{
	static const char signs[] = "+-!~";
	char first = peek(parser);
	struct term *term;

	if (isdigit((unsigned char)first) || first == '.')
		return read_number(parser);
	if (first == '"')
		return read_string(parser);
	if (first != '(' && !(first && strchr(signs, first)))
		return read_field(parser);

	if (++parser->depth > FILTER_NESTING_MAX)
		return refuse(parser, "the expression nests over the limit of 64 deep");
	parser->at++;
	term = first == '(' ? read_binary(parser, 0) : read_unary(parser);
	parser->depth--;
	if (!term)
		return NULL;
	if (first != '(')
		return new_term(parser, (struct term){ OP_PLUS + (strchr(signs, first) - signs),
						       .left = term });
	if (peek(parser) != ')')
		return refuse(parser, "an operator or ) should come");
	parser->at++;
	return term;
}

static const struct sign *next_sign(struct parser *parser)
{
	peek(parser);
	for (size_t i = 0; i < COUNT_OF(binary_signs); i++)
		if (!strncmp(parser->at, binary_signs[i].text, strlen(binary_signs[i].text)))
			return &binary_signs[i];
	return NULL;
}

static struct term *read_binary(struct parser *parser, int strength)
{
	struct term *left = read_unary(parser);

	for (const struct sign *sign;
	     left && (sign = next_sign(parser)) && sign->strength > strength;) {
		struct term *right;

		parser->at += strlen(sign->text);
		right = read_binary(parser, sign->strength);
		left = right ? new_term(parser, (struct term){ sign->operation, .left = left,
							       .right = right }) :
			       NULL;
	}
	if (left && *parser->at == '=' && parser->at[1] != '=')
		return refuse(parser, "to compare, write ==");
	if (left && *parser->at && strchr("+-*/%", *parser->at))
		return refuse(parser, "as in LTTng, there is no arithmetic");
	return left;
}

bool parse_expression(struct expression *expression, struct arena *arena, const char *text,
		      struct errmsg *errmsg)
{
	struct parser parser = {
		.expression = expression, .arena = arena, .at = text, .errmsg = errmsg
	};

	expression->root = read_binary(&parser, 0);
	if (expression->root && peek(&parser))
		expression->root = refuse(&parser, "an operator such as && should come");
	return expression->root;
}
