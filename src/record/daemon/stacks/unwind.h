/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the return addresses in a copy of a stack, with libdw. */

#ifndef RECORD_DAEMON_STACKS_UNWIND_H
#define RECORD_DAEMON_STACKS_UNWIND_H

#include <elfutils/libdwfl.h>

#include "record/daemon/stacks/sample.h"

#define FRAMES_MAX 128

struct unwinder {
	const struct sampled_process *process;
	Dwfl *dwfl;
	/* The sample that is being unwound. */
	const struct sample *sample;
};

struct return_addresses {
	/* As `address` of efa:record_frame. The innermost is first. */
	uint64_t each[FRAMES_MAX];
	size_t count;
};

/* Returns false if the process's binaries cannot be read. The unwinder must not move. */
bool unwinder_open(struct unwinder *unwinder, const struct sampled_process *process);

/* Returns whether it has reached the thread's outermost frame. */
bool unwind(struct unwinder *unwinder, const struct sample *sample,
	    struct return_addresses *addresses);

/* Returns the symbol that holds a return address's call, or "". */
const char *unwinder_function(const struct unwinder *unwinder, uint64_t address);

#endif /* RECORD_DAEMON_STACKS_UNWIND_H */
