/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A binary is read when the first of its functions is called, and then serves every process. */

#include "config.h"

#include "analysis/system/binaries.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "symbols/demangle.h"

struct binary {
	const char *path;
	struct symbols symbols;
};

const struct binary *binaries_get(struct binaries *binaries, const char *path,
				  const struct build_id *build_id)
{
	uint64_t id = hash_text(0, build_id->text, strlen(build_id->text));
	struct binary *binary = hash_table_get(&binaries->files, (uintptr_t)path, id);
	const char *cause;

	if (binary)
		return binary;
	binary = arena_new(&binaries->arena, struct binary);
	binary->path = path;
	hash_table_put(&binaries->files, (uintptr_t)path, id, binary);
	cause = symbols_read(&binary->symbols, path, build_id);
	if (cause) {
		char *text = text_format(
			"%s, so its functions go by address; for names, put the traced binary there or use --binaries",
			cause);

		binaries->trace->warn(path, text);
		free(text);
	}
	return binary;
}

static struct function_code *add_code(struct binaries *binaries, const struct binary *binary,
				      uint64_t address)
{
	const struct symbol *symbol = binary ? symbols_find(&binary->symbols, address) : NULL;
	struct calls *calls = binaries->calls;
	struct function *function = arena_new(&calls->arena, struct function);
	struct function_code *code = arena_new(&binaries->arena, struct function_code);
	char hex[sizeof("0x") + 16];
	int len = snprintf(hex, sizeof(hex), "0x%" PRIX64, address);

	function->number = calls->function_count;
	function->name = symbol ? symbol_demangle(symbol->name, &calls->arena) :
				  arena_strndup(&calls->arena, hex, len);
	function->binary = binary ? binary->path : NULL;
	*arena_push(&calls->arena, calls->functions, calls->function_count) = function;
	*code = (struct function_code){ function, symbol ? symbol->size : 0 };
	hash_table_put(&binaries->codes, (uintptr_t)binary, address, code);
	return code;
}

struct function_code *binaries_code_at(struct binaries *binaries, const struct binary *binary,
				       uint64_t address)
{
	return hash_table_get(&binaries->codes, (uintptr_t)binary, address) ?:
		       add_code(binaries, binary, address);
}

static void free_binary(void *binary)
{
	symbols_free(&((struct binary *)binary)->symbols);
}

void binaries_free(struct binaries *binaries)
{
	hash_table_free(&binaries->files, free_binary);
	hash_table_free(&binaries->codes, NULL);
	arena_free(&binaries->arena);
}
