/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A precedence climbing parser for the syntax of lttng-event-rule(7). Unlike in C, the operators &
 * ^ and | bind more tightly than comparisons.
 */

#include "config.h"

#include "filter/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define FILTER_NODES_MAX 4096
#define FILTER_NESTING_MAX 64

/* The first match wins, so an operator is listed before its prefixes: "<<" before "<". */
static const struct binary_operator {
	const char *text;
	enum expr_op op;
	int precedence;
} binary_operators[] = {
	{ "||", OP_OR, 1 },	    { "&&", OP_AND, 2 },	   { "==", OP_EQUAL, 3 },
	{ "!=", OP_NOT_EQUAL, 3 },  { "<<", OP_SHIFT_LEFT, 8 },	   { ">>", OP_SHIFT_RIGHT, 8 },
	{ "<=", OP_LESS_EQUAL, 4 }, { ">=", OP_GREATER_EQUAL, 4 }, { "<", OP_LESS, 4 },
	{ ">", OP_GREATER, 4 },	    { "|", OP_BIT_OR, 5 },	   { "^", OP_BIT_XOR, 6 },
	{ "&", OP_BIT_AND, 7 },
};

struct expr_parser {
	struct expression *expression;
	struct arena *arena;
	const char *at;
	unsigned int node_count, depth;
	struct errmsg *errmsg;
};

static struct expr_node *syntax_error(struct expr_parser *parser, const char *cause)
{
	if (*parser->at)
		errmsg_set(parser->errmsg, "%s, at '%.30s'", cause, parser->at);
	else
		errmsg_set(parser->errmsg, "%s, at the end", cause);
	return NULL;
}

static char peek(struct expr_parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static struct expr_node *new_node(struct expr_parser *parser, struct expr_node node)
{
	if (++parser->node_count > FILTER_NODES_MAX)
		return syntax_error(parser, "the expression is over the limit of 4,096 terms");
	return memcpy(arena_new(parser->arena, struct expr_node), &node, sizeof(node));
}

static struct expr_node *read_number(struct expr_parser *parser)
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
		return syntax_error(parser,
				    "as in LTTng, a number has no unit: write 10 ms as 10e6");
	if (errno || end == parser->at || isalnum((unsigned char)*end) || *end == '.')
		return syntax_error(parser, "a number is malformed or too large");
	parser->at = end;
	return new_node(parser, (struct expr_node){ OP_CONSTANT, .constant = value });
}

static struct expr_node *read_string(struct expr_parser *parser)
{
	const char *start = parser->at + 1, *end = start;

	for (; *end != '"'; end += 1 + (*end == '\\' && end[1]))
		if (!*end)
			return syntax_error(parser, "a string has no end");
	parser->at = end + 1;
	return new_node(parser, (struct expr_node){ OP_CONSTANT,
						    .constant = value_of_text(arena_strndup(
							    parser->arena, start, end - start)) });
}

static struct expr_node *read_field(struct expr_parser *parser)
{
	struct expression *expression = parser->expression;
	struct field_ref *field = field_ref_parse(parser->arena, &parser->at);

	if (!field)
		return syntax_error(parser, *parser->at == '\'' ?
						    "a string takes double quotes" :
						    "a field, a number or a string should come");
	*arena_push(parser->arena, expression->fields, expression->field_count) = field;
	return new_node(parser, (struct expr_node){ OP_FIELD, .field = field });
}

static struct expr_node *read_binary(struct expr_parser *parser, int precedence);

static struct expr_node *read_unary(struct expr_parser *parser)
{
	static const char unary_operators[] = "+-!~";
	char first = peek(parser);
	struct expr_node *node;

	if (isdigit((unsigned char)first) || first == '.')
		return read_number(parser);
	if (first == '"')
		return read_string(parser);
	if (first != '(' && !(first && strchr(unary_operators, first)))
		return read_field(parser);

	if (++parser->depth > FILTER_NESTING_MAX)
		return syntax_error(parser, "the expression nests over the limit of 64 deep");
	parser->at++;
	node = first == '(' ? read_binary(parser, 0) : read_unary(parser);
	parser->depth--;
	if (!node)
		return NULL;
	if (first != '(')
		return new_node(parser,
				(struct expr_node){ OP_PLUS + (strchr(unary_operators, first) -
							       unary_operators),
						    .left = node });
	if (peek(parser) != ')')
		return syntax_error(parser, "an operator or ) should come");
	parser->at++;
	return node;
}

static const struct binary_operator *peek_operator(struct expr_parser *parser)
{
	peek(parser);
	for (size_t i = 0; i < COUNT_OF(binary_operators); i++)
		if (!strncmp(parser->at, binary_operators[i].text,
			     strlen(binary_operators[i].text)))
			return &binary_operators[i];
	return NULL;
}

static struct expr_node *read_binary(struct expr_parser *parser, int precedence)
{
	struct expr_node *left = read_unary(parser);

	for (const struct binary_operator *binary;
	     left && (binary = peek_operator(parser)) && binary->precedence > precedence;) {
		struct expr_node *right;

		parser->at += strlen(binary->text);
		right = read_binary(parser, binary->precedence);
		left = right ? new_node(parser, (struct expr_node){ binary->op, .left = left,
								    .right = right }) :
			       NULL;
	}
	if (left && *parser->at == '=' && parser->at[1] != '=')
		return syntax_error(parser, "to compare, write ==");
	if (left && *parser->at && strchr("+-*/%", *parser->at))
		return syntax_error(parser, "as in LTTng, there is no arithmetic");
	return left;
}

bool parse_expression(struct expression *expression, struct arena *arena, const char *text,
		      struct errmsg *errmsg)
{
	struct expr_parser parser = {
		.expression = expression, .arena = arena, .at = text, .errmsg = errmsg
	};

	expression->root = read_binary(&parser, 0);
	if (expression->root && peek(&parser))
		expression->root = syntax_error(&parser, "an operator such as && should come");
	return expression->root;
}
