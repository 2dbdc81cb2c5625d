/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A thread's registers. This is the only part of the stacks that depends on the architecture. */

#ifndef RECORD_DAEMON_STACKS_REGISTERS_H
#define RECORD_DAEMON_STACKS_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#if defined(__x86_64__)
#define REGISTER_COUNT 17
#define REGISTER_SP 7
/* A function may keep data this far below the stack pointer. */
#define RED_ZONE 128
#else
#define REGISTER_COUNT 32
#define REGISTER_SP 31
#define RED_ZONE 0
#endif

struct registers {
	/* By DWARF's numbers. */
	uint64_t each[REGISTER_COUNT];
	uint64_t pc;
	/* If false, only the stack pointer and `pc` are known. */
	bool has_all;
};

/* The thread must be in a ptrace stop. Returns false on an error. */
bool registers_read(pid_t tid, struct registers *registers);

/* If the stop has made a system call fail with EINTR, has the kernel restart it where it can. */
void registers_restart_call(pid_t tid);

#endif /* RECORD_DAEMON_STACKS_REGISTERS_H */
