/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Stops threads that the recorder would leave alone, as happens if one changes state just before.
 */

#include "config.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/daemon/stacks/sample.h"
#include "../unit.h"

/* A child waits until the first end is readable. */
static int wake[2];

static int in_epoll(void *unused __attribute__((unused)))
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);

	epoll_ctl(fd, EPOLL_CTL_ADD, wake[0], &event);
	return epoll_wait(fd, &event, 1, 100000) != 1;
}

/* The parent of a vfork does not stop until its child has ended. */
static int in_vfork(void *unused __attribute__((unused)))
{
	static _Alignas(16) char stack[1 << 18];
	int status = 1;

	waitpid(clone(in_epoll, stack + sizeof(stack), CLONE_VFORK | SIGCHLD, NULL), &status, 0);
	return status != 0;
}

/* Returns once the child is in the state `state`. */
static pid_t start_child(int (*wait)(void *), char state)
{
	struct thread_status status;
	pid_t pid;

	assert_int_equal(pipe(wake), 0);
	pid = fork();
	if (!pid) {
		close(wake[1]);
		_exit(wait(NULL));
	}
	do {
		clock_sleep(10 * MILLISECOND);
		assert_true(thread_status_read((struct thread_id){ pid, pid }, &status));
	} while (status.state != state);
	return pid;
}

static const char *stop_child(pid_t pid)
{
	struct sampled_process process = { pid, .memory_fd = -1 };
	struct sample sample = { 0 };

	return sample_take_stopped(&sample, &process, pid);
}

static void assert_child_ends_well(pid_t pid)
{
	int status;

	close(wake[1]);
	close(wake[0]);
	assert_int_equal(waitpid(pid, &status, WUNTRACED), pid);
	assert_int_equal(status, 0);
}

TEST(a_thread_that_does_not_stop_is_let_go)
{
	pid_t pid = start_child(in_vfork, 'D');

	assert_string_equal(stop_child(pid), "the thread did not stop in time");
	assert_child_ends_well(pid);
}

#ifdef __x86_64__
TEST(an_interrupted_call_is_restarted)
{
	pid_t pid = start_child(in_epoll, 'S');

	assert_null(stop_child(pid));
	assert_child_ends_well(pid);
}
#endif

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_that_does_not_stop_is_let_go),
#ifdef __x86_64__
		cmocka_unit_test(an_interrupted_call_is_restarted),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
