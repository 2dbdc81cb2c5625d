/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The software device between processes: many of them, stopped ones and killed ones. */

#include "port.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define PROCESSES 80

static struct {
	atomic_int arrived;
	struct name names[PROCESSES];
} * board;

static void wait_until(atomic_int *count, int value)
{
	while (*count < value)
		usleep(1000);
}

static pid_t spawn(void (*body)(struct port *port, int index), int index)
{
	struct port port = { .rnr_retry = 7 };
	pid_t child = fork();

	assert_true(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setenv("CMOCKA_TEST_ABORT", "1", 1);
	port_open(&port);
	board->names[index] = port.name;
	body(&port, index);
	port_close(&port);
	exit(0);
}

static int new_board(void **state)
{
	(void)state;
	board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	return board == MAP_FAILED;
}

static void all_to_all(struct port *port, int index)
{
	bool heard[PROCESSES] = { 0 };

	board->arrived++;
	wait_until(&board->arrived, PROCESSES);
	port->buffer[PROCESSES] = index;
	for (int i = 0; i < PROCESSES; i++) {
		port_recv(port, i, i, 1);
		port_aim(port, &board->names[i]);
		port_send(port, i, PROCESSES, 1);
	}
	for (int i = 0; i < 2 * PROCESSES; i++)
		port_expect(port, 0);
	for (int i = 0; i < PROCESSES; i++)
		heard[(int)port->buffer[i]] = true;
	assert_null(memchr(heard, false, sizeof(heard)));
}

/* First: the children must not inherit a node from this process. */
TEST(eighty_processes_send_all_to_all)
{
	int status;

	for (int i = 0; i < PROCESSES; i++)
		spawn(all_to_all, i);
	for (int i = 0; i < PROCESSES; i++) {
		assert_true(wait(&status) > 0);
		assert_int_equal(status, 0);
	}
	assert_memory_not_equal(&board->names[0].gid, &board->names[1].gid, sizeof(union ibv_gid));
}

static void stop_with_a_buffer(struct port *port, int index)
{
	(void)index;
	strcpy(port->buffer, "hello");
	port_recv(port, 1, 100, 8);
	port_recv(port, 2, 100, 8);
	raise(SIGSTOP);
}

static pid_t open_towards_stopped_peer(struct port *port)
{
	pid_t child = spawn(stop_with_a_buffer, 0);

	assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
	port_open(port);
	port_aim(port, &board->names[0]);
	return child;
}

TEST(a_stopped_peer_can_be_read_and_sent_to_and_a_killed_one_cannot)
{
	struct port port = { 0 };
	pid_t child = open_towards_stopped_peer(&port);

	port_rdma(&port, IBV_WR_RDMA_READ, 6);
	port_expect(&port, 0);
	assert_string_equal(port.buffer, "hello");
	port_send(&port, 1, 0, 8);
	port_expect(&port, 0);

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	port_send(&port, 2, 0, 8);
	port_expect(&port, 9);
	port_rdma(&port, IBV_WR_RDMA_READ, 6);
	port_expect(&port, 9);
	port_close(&port);
}

static struct port inherited;

static void use_inherited(struct port *port, int index)
{
	(void)index;
	assert_int_equal(port_recv(&inherited, 1, 0, 8), EIO);
	port_aim(port, &inherited.name);
	port_close(&inherited);
	port_send(port, 1, 0, 8);
	port_expect(port, 0);
}

TEST(a_child_that_closes_what_it_inherited_leaves_its_parent_working)
{
	int status;

	port_open(&inherited);
	port_recv(&inherited, 7, 0, 8);
	waitpid(spawn(use_inherited, 0), &status, 0);
	assert_int_equal(status, 0);
	assert_int_equal(port_expect(&inherited, 0).wr_id, 7);
	port_close(&inherited);
}

static struct ibv_pd *polled_domain;
static atomic_int refusals;

static void free_domain(int number)
{
	(void)number;
	refusals += ibv_dealloc_pd(polled_domain) == EBUSY;
}

static void poll_under_signals(struct port *port, int index)
{
	struct ibv_wc completion;

	(void)index;
	polled_domain = port->pd;
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = free_domain }, NULL);
	alarm(60);
	board->arrived++;
	while (refusals < 1000)
		assert_int_equal(ibv_poll_cq(port->cq, 1, &completion), 0);
	signal(SIGUSR1, SIG_IGN);
}

/* As libfabric's destructor does, when a handler of SIGTERM calls exit(). */
TEST(a_signal_handler_that_frees_the_domain_in_mid_poll_does_not_hang)
{
	pid_t child = spawn(poll_under_signals, 0);
	int status;

	wait_until(&board->arrived, 1);
	while (!waitpid(child, &status, WNOHANG)) {
		kill(child, SIGUSR1);
		usleep(100);
	}
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(eighty_processes_send_all_to_all, new_board),
		cmocka_unit_test_setup(
			a_stopped_peer_can_be_read_and_sent_to_and_a_killed_one_cannot, new_board),
		cmocka_unit_test_setup(
			a_child_that_closes_what_it_inherited_leaves_its_parent_working, new_board),
		cmocka_unit_test_setup(
			a_signal_handler_that_frees_the_domain_in_mid_poll_does_not_hang,
			new_board),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
