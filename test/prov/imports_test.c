/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tests the redirection of imports with lazy binding, which no packaged libfabric uses. */

#include "../unit.h"

#include <errno.h>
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_import_that_was_never_called_stays_redirected),
		cmocka_unit_test(redirecting_twice_wraps_once),
		cmocka_unit_test(what_is_not_there_is_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
