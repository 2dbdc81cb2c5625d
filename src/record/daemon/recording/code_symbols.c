/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ranks of a node run the same binaries, so each place in one is looked up only once. */

#include "config.h"

#include "record/daemon/recording/code_symbols.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/map.h"
#include "symbols/elf_file.h"

/* The most ended processes to keep. A job that runs for days may have any number. */
#define ENDED_MAX 1024

/* A longer name is cut, since an event must fit into a sub-buffer. */
#define FUNCTION_NAME_MAX 2048

struct mapped_binary {
	const char *path;
	struct elf_file file;
};

struct process_code *process_code_add(struct code_symbols *symbols, pid_t pid, pid_t outer_pid)
{
	struct process_code *code = memory_zalloc(1, sizeof(*code));

	*code = (struct process_code){ symbols->first, symbols, pid, .outer_pid = outer_pid };
	return symbols->first = code;
}

void process_code_end(struct process_code *code)
{
	unsigned int ended = 0;

	code->has_ended = true;
	mappings_free(&code->mappings);
	for (struct process_code **link = &code->symbols->first; (code = *link);) {
		if (code->has_ended &&
		    ((!code->emitted.count && !code->stacks.thread_count) || ++ended > ENDED_MAX)) {
			*link = code->next;
			hash_table_free(&code->emitted, NULL);
			arena_free(&code->stack_arena);
			free(code);
		} else {
			link = &code->next;
		}
	}
}

void process_code_save_mappings(struct process_code *code)
{
	mappings_read(&code->mappings, code->outer_pid, true);
}

static struct mapped_binary *binary_of(struct code_symbols *symbols, const struct mapping *mapping)
{
	uint64_t hash = hash_text(0, mapping->path, strlen(mapping->path));
	struct mapped_binary *binary = hash_table_get(&symbols->binaries, mapping->inode, hash);

	if (!binary) {
		binary = arena_new(&symbols->arena, struct mapped_binary);
		binary->path = arena_strdup(&symbols->arena, mapping->path);
		hash_table_put(&symbols->binaries, mapping->inode, hash, binary);
	}
	return binary;
}

/* The copy of the mappings may be old, so a file must still have the inode that was mapped. */
static bool open_if_mapped(struct elf_file *file, const char *path, const struct mapping *mapping)
{
	if (path && !elf_file_open(file, path) && file->inode != mapping->inode)
		elf_file_close(file);
	return file->module;
}

static bool open_binary(const struct process_code *code, struct mapped_binary *binary,
			const struct mapping *mapping)
{
	struct code_symbols *symbols = code->symbols;
	char *path;

	if (binary->file.module || !mapping->inode)
		return binary->file.module;
	if (symbols->open_binary)
		elf_file_close(&symbols->open_binary->file);
	symbols->open_binary = binary;
	path = mapping_file(mapping, code->outer_pid);
	if (!open_if_mapped(&binary->file, path, mapping))
		open_if_mapped(&binary->file, mapping->path, mapping);
	free(path);
	return binary->file.module;
}

static struct symbol_record *describe(const struct process_code *code,
				      const struct mapping *mapping, uint64_t call)
{
	struct code_symbols *symbols = code->symbols;
	struct mapped_binary *binary = binary_of(symbols, mapping);
	uint64_t offset = call - mapping->start + mapping->offset, address;
	struct symbol_record *record = hash_table_get(&symbols->records, (uintptr_t)binary, offset);
	const char *function;

	if (record)
		return record;
	record = arena_new(&symbols->arena, struct symbol_record);
	*record = (struct symbol_record){ .binary = binary->path, .build_id = "", .function = "" };
	hash_table_put(&symbols->records, (uintptr_t)binary, offset, record);
	address = open_binary(code, binary, mapping) ? elf_file_address(&binary->file, offset) : 0;
	if (!address)
		return record;
	function = elf_file_function(&binary->file, address) ?: "";
	/* A full symbol table has the version after the name. */
	record->function = arena_strndup(&symbols->arena, function,
					 MIN(strcspn(function, "@"), FUNCTION_NAME_MAX));
	record->build_id = arena_strdup(&symbols->arena, binary->file.id.text);
	record->size = binary->file.size;
	record->offset = address + 1;
	return record;
}

const struct symbol_record *process_code_emit_symbol(struct process_code *code, uint64_t address)
{
	struct symbol_record *record = hash_table_get(&code->emitted, address, 0);
	const struct mapping *mapping;

	if (record || !address)
		return record;
	if (!mappings_find(&code->mappings, address - 1))
		process_code_save_mappings(code);
	mapping = mappings_find(&code->mappings, address - 1);
	if (!mapping || !*mapping->path)
		return NULL;
	record = describe(code, mapping, address - 1);
	hash_table_put(&code->emitted, address, 0, record);
	code->symbols->recording->emitter->record_symbol(code->pid, address, record);
	return record;
}

void code_symbols_repeat(const struct code_symbols *symbols)
{
	const struct recorder_emitter *emitter = symbols->recording->emitter;

	for (const struct process_code *code = symbols->first; code; code = code->next) {
		for_each(slot, code->emitted.slots, code->emitted.capacity)
			if (slot->item)
				emitter->record_symbol(code->pid, slot->a, slot->item);
		emitter->record_stacks(code->pid, &code->stacks);
		if (code->has_resumed)
			emitter->record_resumed(code->pid, code->stacks.time);
	}
}
