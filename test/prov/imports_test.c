/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tests the redirection of imports with lazy binding, which no packaged libfabric uses. */

#include "../unit.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/imports.h"

static pid_t (*real_getsid)(pid_t), (*real_getpgid)(pid_t);

static pid_t one_more(pid_t pid)
{
	return real_getsid(pid) + 1;
}

static pid_t two_more(pid_t pid)
{
	return real_getpgid(pid) + 2;
}

static void redirect(const char *name, void *real, void *replacement)
{
	assert_int_equal(efa_tp_imports_redirect(
				 redirect, &(struct efa_tp_import){ name, real, replacement }, 1),
			 0);
}

TEST(an_import_that_was_never_called_stays_redirected)
{
	pid_t first;

	redirect("getsid", &real_getsid, one_more);
	first = getsid(0);
	assert_int_equal(first, real_getsid(0) + 1);
	assert_int_equal(getsid(0), first);
}

TEST(redirecting_twice_wraps_once)
{
	pid_t before = getpgid(0);

	redirect("getpgid", &real_getpgid, two_more);
	redirect("getpgid", &real_getpgid, two_more);
	assert_int_equal(getpgid(0), before + 2);
}

TEST(what_is_not_there_is_left_alone)
{
	void *real = NULL;

	redirect("no_such_function", &real, one_more);
	assert_null(real);
	assert_int_equal(efa_tp_imports_redirect(&real, NULL, 0), ENOENT);
}

static pid_t minus_one(void)
{
	return -1;
}

/* The program itself comes first. */
static int find_relro(struct dl_phdr_info *info, size_t size, void *arg)
{
	uintptr_t *range = arg, mask = ~(uintptr_t)(getpagesize() - 1);

	(void)size;
	for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum;
	     at++) {
		if (at->p_type != PT_GNU_RELRO)
			continue;
		range[0] = (info->dlpi_addr + at->p_vaddr) & mask;
		range[1] = (info->dlpi_addr + at->p_vaddr + at->p_memsz) & mask;
	}
	return 1;
}

/* A function whose address is taken has its slot in the read-only part, even with lazy binding. */
static __attribute__((noinline)) pid_t call_getppid(void)
{
	pid_t (*volatile function)(void) = getppid;

	return function();
}

TEST(a_table_that_another_tool_has_made_writable_stays_so)
{
	uintptr_t relro[2] = { 0 };

	dl_iterate_phdr(find_relro, relro);
	assert_true(relro[1] > relro[0]);
	assert_int_equal(mprotect((void *)relro[0], relro[1] - relro[0], PROT_READ | PROT_WRITE),
			 0);
	redirect("getppid", NULL, minus_one);
	assert_int_equal(call_getppid(), -1);
	for (uintptr_t page = relro[0]; page < relro[1]; page += getpagesize())
		*(volatile char *)page = *(volatile char *)page;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_import_that_was_never_called_stays_redirected),
		cmocka_unit_test(redirecting_twice_wraps_once),
		cmocka_unit_test(what_is_not_there_is_left_alone),
		cmocka_unit_test(a_table_that_another_tool_has_made_writable_stays_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
