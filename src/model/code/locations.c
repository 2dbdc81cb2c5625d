/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The trace names the functions. Binaries are read only for the addresses that are asked for. */

#include "config.h"

#include "model/code/locations.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/text.h"
#include "model/code/user_code.h"
#include "model/topology/objects.h"
#include "model/topology/pack.h"
#include "symbols/demangle.h"
#include "symbols/search.h"
#include "symbols/source_lines.h"

/* The most functions that are shown as inlined in each other. */
#define INLINED_MAX 32

/* The fields of an efa:record_symbol. */
struct traced_symbol {
	const struct process *process;
	const char *binary, *build_id, *function;
	uint64_t address, size, offset;
};

struct traced_binary {
	const char *path;
	struct build_id id;
	uint64_t size;
	bool was_searched;
	struct elf_file file;
};

/* One return address in one binary. */
struct code_place {
	struct traced_binary *binary;
	/* As the trace has it, or "". */
	const char *symbol;
	bool is_resolved;
	struct code_location location;
};

struct locations {
	const struct job *job;
	/* Of struct traced_binary, by the hashes of its path and of its build ID and size. */
	struct hash_table binaries;
	/* Of struct code_place: by binary and offset, and by process_key() and address. */
	struct hash_table places, addresses;
	/* Held while a place is resolved. It covers the arena, and libdw. */
	pthread_mutex_t lock;
	struct arena arena;
};

struct symbol_pass {
	struct locations *locations;
	const struct host *host;
	struct buffer binary, build_id, function;
	/* What this rank of efa-trace-mpi has read, for the others. */
	struct traced_symbol *own;
	size_t own_count;
	struct arena arena;
};

static uint64_t hash_of(uint64_t seed, const char *text)
{
	return hash_text(seed, text, strlen(text));
}

static struct traced_binary *add_binary(struct locations *locations,
					const struct traced_symbol *symbol)
{
	uint64_t path = hash_of(0, symbol->binary), id = hash_of(symbol->size, symbol->build_id);
	struct traced_binary *binary = hash_table_get(&locations->binaries, path, id);

	if (!binary) {
		binary = arena_new(&locations->arena, struct traced_binary);
		binary->path = arena_strdup(&locations->arena, symbol->binary);
		text_copy(binary->id.text, symbol->build_id);
		binary->size = symbol->size;
		hash_table_put(&locations->binaries, path, id, binary);
	}
	return binary;
}

static struct code_place *add_symbol(struct locations *locations,
				     const struct traced_symbol *symbol)
{
	struct traced_binary *binary = add_binary(locations, symbol);
	struct code_place *place =
		hash_table_get(&locations->places, (uintptr_t)binary, symbol->offset);

	if (!place) {
		place = arena_new(&locations->arena, struct code_place);
		place->binary = binary;
		place->symbol = arena_strdup(&locations->arena, symbol->function);
		place->location.offset = symbol->offset;
		hash_table_put(&locations->places, (uintptr_t)binary, symbol->offset, place);
	}
	hash_table_put(&locations->addresses, process_key(symbol->process), symbol->address, place);
	return place;
}

enum {
	SYMBOL_PID,
	SYMBOL_ADDRESS,
	SYMBOL_SIZE,
	SYMBOL_OFFSET,
};

static void on_symbol(void *state, const struct event *event)
{
	struct symbol_pass *pass = state;
	struct traced_symbol symbol = {
		.process = host_object(pass->host, OBJECT_PID, field(event, SYMBOL_PID), 0),
		.binary = field_text(event, "binary", &pass->binary),
		.build_id = field_text(event, "build_id", &pass->build_id),
		.function = field_text(event, "function", &pass->function),
		.address = field(event, SYMBOL_ADDRESS),
		.size = field(event, SYMBOL_SIZE),
		.offset = field(event, SYMBOL_OFFSET),
	};
	const struct code_place *place;

	if (!symbol.process)
		return;
	place = add_symbol(pass->locations, &symbol);
	if (pass->locations->job->trace->comm->size == 1)
		return;
	symbol.binary = place->binary->path;
	symbol.build_id = place->binary->id.text;
	symbol.function = place->symbol;
	*arena_push(&pass->arena, pass->own, pass->own_count) = symbol;
}

static void pack_symbols(struct packer *packer, void *arg)
{
	struct symbol_pass *pass = arg;

	for (size_t i = 0, count = pack_number(packer, pass->own_count); i < count; i++) {
		struct traced_symbol symbol =
			is_unpacking(packer) ? (struct traced_symbol){ 0 } : pass->own[i];

		pack_value(packer, symbol);
		pack_process(packer, pass->locations->job, &symbol.process);
		pack_string(packer, &symbol.binary);
		pack_string(packer, &symbol.build_id);
		pack_string(packer, &symbol.function);
		if (is_unpacking(packer))
			add_symbol(pass->locations, &symbol);
	}
}

struct locations *locations_open(const struct job *job)
{
	static const struct field_spec fields[] = { [SYMBOL_PID] = { "pid", 0 },
						    [SYMBOL_ADDRESS] = { "address", 0 },
						    [SYMBOL_SIZE] = { "size", 0 },
						    [SYMBOL_OFFSET] = { "offset", 0 } };
	static const struct event_rule rules[] = { { "efa:record_symbol", .handle = on_symbol },
						   { 0 } };
	static const struct event_source source = { rules, FIELD_LIST(fields) };
	struct locations *locations = memory_zalloc(1, sizeof(*locations));
	struct symbol_pass pass = { .locations = locations };
	struct binder binder;

	locations->job = job;
	pthread_mutex_init(&locations->lock, NULL);
	binder_open(&binder, job->trace);
	binder_add(&binder, &source);
	if (source_is_in_trace(&source, job->trace))
		for_each(host, job->hosts, job->host_count) {
			pass.host = host;
			if (job_reads_host(job, host))
				binder_read(&binder, host_streams(host, NULL), 1, &pass);
		}
	binder_close(&binder);
	comm_allgather(job->trace->comm, &pass.arena, pack_symbols, &pass);
	buffer_free(&pass.binary);
	buffer_free(&pass.build_id);
	buffer_free(&pass.function);
	arena_free(&pass.arena);
	return locations;
}

/* Returns whether the file is open. It is not looked for if the recorder could not read it. */
static bool open_binary(const struct locations *locations, struct traced_binary *binary)
{
	const char *cause = NULL;

	if (!binary->was_searched && binary->size)
		cause = binary_search(&binary->file, binary->path, &binary->id, binary->size);
	binary->was_searched = true;
	if (cause && is_user_binary(binary->path) && comm_is_root(locations->job->trace->comm)) {
		char *text = text_format(
			"%s, so it has no files and lines; give the traced binary's directory with --binaries",
			cause);

		locations->job->trace->warn(binary->path, text);
		free(text);
	}
	return binary->file.module;
}

/* A system library is shown by its symbols, without the functions that it has inlined. */
static void resolve(struct locations *locations, struct code_place *place)
{
	struct traced_binary *binary = place->binary;
	bool is_users = is_user_binary(binary->path) && !is_startup_function(place->symbol);
	struct code_location *location = &place->location, *outer;
	struct source_line lines[INLINED_MAX] = { 0 };
	uint64_t offset = location->offset;
	size_t count = 0;

	if (open_binary(locations, binary))
		count = source_lines_at(&binary->file, offset - 1, lines, INLINED_MAX);
	count = count ?: 1;
	if (*place->symbol && (!is_users || !lines[count - 1].function))
		lines[count - 1].function = place->symbol;
	for (size_t i = is_users ? 0 : count - 1; i < count; i++, location = outer) {
		const struct source_line *line = &lines[i];

		outer = i + 1 < count ? arena_new(&locations->arena, struct code_location) : NULL;
		*location = (struct code_location){
			.function = line->function ?
					    symbol_demangle(line->function, &locations->arena) :
					    NULL,
			.file = line->file,
			.line = line->line,
			.binary = binary->path,
			.offset = offset,
			.is_user_code = is_users && (!line->file || is_user_source(line->file)),
			.inlined_in = outer,
		};
	}
	place->is_resolved = true;
}

const struct code_location *location_of(struct locations *locations, const struct process *process,
					uint64_t address)
{
	static const struct code_location unknown;
	struct code_place *place =
		process ? hash_table_get(&locations->addresses, process_key(process), address) :
			  NULL;

	if (!place)
		return &unknown;
	pthread_mutex_lock(&locations->lock);
	if (!place->is_resolved)
		resolve(locations, place);
	pthread_mutex_unlock(&locations->lock);
	return &place->location;
}

static void close_binary(void *binary)
{
	elf_file_close(&((struct traced_binary *)binary)->file);
}

void locations_close(struct locations *locations)
{
	if (!locations)
		return;
	hash_table_free(&locations->binaries, close_binary);
	hash_table_free(&locations->places, NULL);
	hash_table_free(&locations->addresses, NULL);
	pthread_mutex_destroy(&locations->lock);
	arena_free(&locations->arena);
	free(locations);
}
