/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the return addresses of stacks and MPI calls into functions, files and lines. */

#ifndef CODE_LOCATIONS_H
#define CODE_LOCATIONS_H

#include "model/topology/job.h"

/* What is not known is NULL or 0. The texts come from the trace, so escape them. */
struct code_location {
	/* Demangled. */
	const char *function;
	/* The source file, as the compiler was given it, and the line of the call. */
	const char *file;
	unsigned int line;
	/* The path of the program or library, and the return address within it. */
	const char *binary;
	uint64_t offset;
	/* False for libc, MPI, libfabric, Python's interpreter and their like, and if unknown. */
	bool is_user_code;
	/* If `function` was inlined: the place of its call, in the function that it is part of. */
	const struct code_location *inlined_in;
};

struct locations;

/* Reads efa:record_symbol. It is collective, and every rank gets the addresses of all processes. */
struct locations *locations_open(const struct job *job);
void locations_close(struct locations *locations);

/*
 * Never returns NULL. The result is valid until locations_close(), and is the same pointer for the
 * same place in the same binary, in any process. Any thread may call this. It takes a lock, and the
 * first call for a binary reads that file, and warns if it is the user's and cannot be found.
 */
const struct code_location *location_of(struct locations *locations, const struct process *process,
					uint64_t address);

/* Skips what was inlined from the system's headers. Returns `location` if nothing else is left. */
static inline const struct code_location *
location_in_user_code(const struct code_location *location)
{
	for (const struct code_location *at = location; at; at = at->inlined_in)
		if (at->is_user_code)
			return at;
	return location;
}

#endif /* CODE_LOCATIONS_H */
