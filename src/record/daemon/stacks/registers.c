/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For x86-64 and 64-bit Arm, which are the machines that have EFA. */

#include "config.h"

#include "record/daemon/stacks/registers.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__) || defined(__aarch64__)
static bool transfer(int request, pid_t tid, struct user_regs_struct *user)
{
	struct iovec vector = { user, sizeof(*user) };

	return !ptrace(request, tid, (long)NT_PRSTATUS, &vector) && vector.iov_len == sizeof(*user);
}
#endif

#if defined(__x86_64__)

/* The kernel's own code: restart the call unless a signal handler runs, and then return EINTR. */
#define ERESTARTNOHAND 514

bool registers_read(pid_t tid, struct registers *registers)
{
	struct user_regs_struct r;

	if (!transfer(PTRACE_GETREGSET, tid, &r))
		return false;
	*registers =
		(struct registers){ { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
				      r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip },
				    r.rip,
				    true };
	return true;
}

/* close() has freed its descriptor by then, and must not run again. */
void registers_restart_call(pid_t tid)
{
	struct user_regs_struct user;

	if (!transfer(PTRACE_GETREGSET, tid, &user) || (long long)user.orig_rax < 0 ||
	    user.orig_rax == SYS_close || (long long)user.rax != -EINTR)
		return;
	user.rax = -ERESTARTNOHAND;
	transfer(PTRACE_SETREGSET, tid, &user);
}

#else

bool registers_read(pid_t tid __attribute__((unused)), struct registers *registers)
{
#if defined(__aarch64__)
	struct user_regs_struct user;

	if (transfer(PTRACE_GETREGSET, tid, &user)) {
		memcpy(registers->each, user.regs, sizeof(user.regs));
		registers->each[REGISTER_SP] = user.sp;
		registers->pc = user.pc;
		return registers->has_all = true;
	}
#endif
	return registers->has_all = false;
}

/* On Arm the result has replaced the call's first argument, so the call cannot run again. */
void registers_restart_call(pid_t tid __attribute__((unused)))
{
}

#endif
