/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tests the software device between processes: many of them, stopped ones and killed ones. */

#include "endpoint.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define PROCESSES 80

static struct {
	atomic_int arrived;
	struct address addresses[PROCESSES];
} * shared;

static void wait_until(atomic_int *count, int value)
{
	while (*count < value)
		usleep(1000);
}

static pid_t spawn(void (*body)(struct endpoint *ep, int index), int index)
{
	struct endpoint ep = { .rnr_retry = 7 };
	pid_t child = fork();

	assert_true(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setenv("CMOCKA_TEST_ABORT", "1", 1);
	ep_open(&ep);
	shared->addresses[index] = ep.address;
	body(&ep, index);
	ep_close(&ep);
	exit(0);
}

static int map_shared(void **state)
{
	(void)state;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	return shared == MAP_FAILED;
}

static void all_to_all(struct endpoint *ep, int index)
{
	bool received[PROCESSES] = { 0 };

	shared->arrived++;
	wait_until(&shared->arrived, PROCESSES);
	ep->buffer[PROCESSES] = index;
	for (int i = 0; i < PROCESSES; i++) {
		ep_recv(ep, i, i, 1);
		ep_set_peer(ep, &shared->addresses[i]);
		ep_send(ep, i, PROCESSES, 1);
	}
	for (int i = 0; i < 2 * PROCESSES; i++)
		ep_expect(ep, 0);
	for (int i = 0; i < PROCESSES; i++)
		received[(int)ep->buffer[i]] = true;
	assert_null(memchr(received, false, sizeof(received)));
}

/* This must run first, so that the children do not inherit a node from this process. */
TEST(eighty_processes_send_all_to_all)
{
	int status;

	for (int i = 0; i < PROCESSES; i++)
		spawn(all_to_all, i);
	for (int i = 0; i < PROCESSES; i++) {
		assert_true(wait(&status) > 0);
		assert_int_equal(status, 0);
	}
	assert_memory_not_equal(&shared->addresses[0].gid, &shared->addresses[1].gid,
				sizeof(union ibv_gid));
}

static void stop_with_a_buffer(struct endpoint *ep, int index)
{
	(void)index;
	strcpy(ep->buffer, "hello");
	ep_recv(ep, 1, 100, 8);
	ep_recv(ep, 2, 100, 8);
	raise(SIGSTOP);
}

static pid_t open_towards_stopped_peer(struct endpoint *ep)
{
	pid_t child = spawn(stop_with_a_buffer, 0);

	assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
	ep_open(ep);
	ep_set_peer(ep, &shared->addresses[0]);
	return child;
}

TEST(a_stopped_peer_can_be_read_and_sent_to_and_a_killed_one_cannot)
{
	struct endpoint ep = { 0 };
	pid_t child = open_towards_stopped_peer(&ep);

	ep_rdma(&ep, IBV_WR_RDMA_READ, 6);
	ep_expect(&ep, 0);
	assert_string_equal(ep.buffer, "hello");
	ep_send(&ep, 1, 0, 8);
	ep_expect(&ep, 0);

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	ep_send(&ep, 2, 0, 8);
	ep_expect(&ep, 9);
	ep_rdma(&ep, IBV_WR_RDMA_READ, 6);
	ep_expect(&ep, 9);
	ep_close(&ep);
}

static struct endpoint inherited;

static void use_inherited(struct endpoint *ep, int index)
{
	(void)index;
	assert_int_equal(ep_recv(&inherited, 1, 0, 8), EIO);
	ep_set_peer(ep, &inherited.address);
	ep_close(&inherited);
	ep_send(ep, 1, 0, 8);
	ep_expect(ep, 0);
}

TEST(a_child_that_closes_what_it_inherited_leaves_its_parent_working)
{
	int status;

	ep_open(&inherited);
	ep_recv(&inherited, 7, 0, 8);
	waitpid(spawn(use_inherited, 0), &status, 0);
	assert_int_equal(status, 0);
	assert_int_equal(ep_expect(&inherited, 0).wr_id, 7);
	ep_close(&inherited);
}

static struct ibv_pd *polled_pd;
static atomic_int refusals;

static void free_pd(int number)
{
	(void)number;
	refusals += ibv_dealloc_pd(polled_pd) == EBUSY;
}

static void poll_under_signals(struct endpoint *ep, int index)
{
	struct ibv_wc completion;

	(void)index;
	polled_pd = ep->pd;
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = free_pd }, NULL);
	alarm(60);
	shared->arrived++;
	while (refusals < 1000)
		assert_int_equal(ibv_poll_cq(ep->cq, 1, &completion), 0);
	signal(SIGUSR1, SIG_IGN);
}

/* libfabric's destructor does this when a SIGTERM handler calls exit(). */
TEST(a_signal_handler_that_frees_the_pd_in_mid_poll_does_not_hang)
{
	pid_t child = spawn(poll_under_signals, 0);
	int status;

	wait_until(&shared->arrived, 1);
	while (!waitpid(child, &status, WNOHANG)) {
		kill(child, SIGUSR1);
		usleep(100);
	}
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(eighty_processes_send_all_to_all, map_shared),
		cmocka_unit_test_setup(
			a_stopped_peer_can_be_read_and_sent_to_and_a_killed_one_cannot, map_shared),
		cmocka_unit_test_setup(
			a_child_that_closes_what_it_inherited_leaves_its_parent_working,
			map_shared),
		cmocka_unit_test_setup(a_signal_handler_that_frees_the_pd_in_mid_poll_does_not_hang,
				       map_shared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
