/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ELF files that traced processes have loaded, and the functions in them. */

#ifndef SYSTEM_BINARIES_H
#define SYSTEM_BINARIES_H

#include "analysis/system/call_records.h"
#include "analysis/system/symbols.h"
#include "ctf/cursor.h"

/* A function, and the length of its machine code. */
struct function_code {
	const struct function *function;
	/* In bytes, or 0 if that is not known. */
	uint64_t size;
};

/* The binaries of all processes. Set `calls` and `trace`, and zero the rest. */
struct binaries {
	struct calls *calls;
	const struct ctf_trace *trace;
	/* Of struct binary, by path and build ID. */
	struct hash_table files;
	/* Of struct function_code, by binary and address. */
	struct hash_table codes;
	struct arena arena;
};

/* Returns the binary, and reads its symbols if it is new. If that fails, it warns, once. */
const struct binary *binaries_get(struct binaries *binaries, const char *path,
				  const struct build_id *build_id);

/* Returns the function at an address within the binary, or within a process if `binary` is NULL. */
struct function_code *binaries_code_at(struct binaries *binaries, const struct binary *binary,
				       uint64_t address);

void binaries_free(struct binaries *binaries);

#endif /* SYSTEM_BINARIES_H */
