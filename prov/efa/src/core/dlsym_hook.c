/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "core/dlsym_hook.h"

#include <stddef.h>

static void *_Atomic real_dlsym;
static void (*_Atomic callback)(void *handle);

/* For the assembly code. Returns the function to jump to. */
void *efa_tp_dlsym_before(void *handle);

__attribute__((used)) void *efa_tp_dlsym_before(void *handle)
{
	callback(handle);
	return real_dlsym;
}

#if defined(__x86_64__)
#define BODY                             \
	"endbr64\n"                      \
	"sub $24, %rsp\n"                \
	".cfi_adjust_cfa_offset 24\n"    \
	"mov %rdi, (%rsp)\n"             \
	"mov %rsi, 8(%rsp)\n"            \
	"call efa_tp_dlsym_before@PLT\n" \
	"mov (%rsp), %rdi\n"             \
	"mov 8(%rsp), %rsi\n"            \
	"add $24, %rsp\n"                \
	".cfi_adjust_cfa_offset -24\n"   \
	"jmp *%rax\n"
#elif defined(__aarch64__)
/* `hint 34` is `bti c`, and a function that starts so accepts a jump through x16. */
#define BODY                           \
	"hint 34\n"                    \
	"stp x29, x30, [sp, -32]!\n"   \
	".cfi_adjust_cfa_offset 32\n"  \
	".cfi_offset 29, -32\n"        \
	".cfi_offset 30, -24\n"        \
	"mov x29, sp\n"                \
	"stp x0, x1, [sp, 16]\n"       \
	"bl efa_tp_dlsym_before\n"     \
	"mov x16, x0\n"                \
	"ldp x0, x1, [sp, 16]\n"       \
	"ldp x29, x30, [sp], 32\n"     \
	".cfi_adjust_cfa_offset -32\n" \
	".cfi_restore 29\n"            \
	".cfi_restore 30\n"            \
	"br x16\n"
#endif

#ifdef BODY
__asm__(".pushsection .text\n"
	".p2align 4\n"
	".globl efa_tp_dlsym_entry\n"
	".hidden efa_tp_dlsym_entry\n"
	".type efa_tp_dlsym_entry, %function\n"
	"efa_tp_dlsym_entry:\n"
	".cfi_startproc\n" BODY ".cfi_endproc\n"
	".size efa_tp_dlsym_entry, . - efa_tp_dlsym_entry\n"
	".popsection\n");

__attribute__((visibility("hidden"))) void *efa_tp_dlsym_entry(void *handle, const char *name);
#else
#define efa_tp_dlsym_entry NULL
#endif

void *efa_tp_dlsym_hook(void *real, void (*before)(void *handle))
{
	real_dlsym = real;
	callback = before;
	return efa_tp_dlsym_entry;
}
