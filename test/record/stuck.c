/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A program whose stacks are known. It opens an endpoint, and then each thread waits in another
 * way until a line arrives on stdin. A comment that starts with "at" names a line for the tests.
 * The exit status is 0 only if no call has failed or returned early.
 */

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

#define FRAME static __attribute__((noinline))
#define require(condition) ((condition) ? (void)0 : die(__LINE__))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_released;
static atomic_int returns;
/* Each gets a byte at the release. */
static int wake[2], halves[2], timed[2];
static struct fid_ep *ep;
static struct fid_av *av;
static struct fid_cq *cq;

static void die(int line)
{
	fprintf(stderr, "stuck.c:%d: %m\n", line);
	_exit(1);
}

void open_endpoint(void)
{
	struct fi_info *hints = fi_allocinfo(), *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;

	hints->caps = FI_MSG;
	hints->ep_attr->type = FI_EP_RDM;
	hints->fabric_attr->prov_name = strdup("efa");
	hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	require(!fi_getinfo(FI_VERSION(1, 11), NULL, NULL, 0, hints, &info));
	require(!fi_fabric(info->fabric_attr, &fabric, NULL));
	require(!fi_domain(fabric, info, &domain, NULL));
	require(!fi_av_open(domain, &(struct fi_av_attr){ 0 }, &av, NULL));
	require(!fi_cq_open(domain, &(struct fi_cq_attr){ .format = FI_CQ_FORMAT_MSG }, &cq, NULL));
	require(!fi_endpoint(domain, info, &ep, NULL));
	require(!fi_ep_bind(ep, &av->fid, 0) && !fi_ep_bind(ep, &cq->fid, FI_SEND | FI_RECV));
	require(!fi_enable(ep));
}

/* Sends a message to itself. */
static void make_progress(void)
{
	struct fi_cq_msg_entry entry;
	char name[64];
	fi_addr_t self;
	ssize_t result;

	require(!fi_getname(&ep->fid, name, &(size_t){ sizeof(name) }));
	require(fi_av_insert(av, name, 1, &self, 0, NULL) == 1);
	while ((result = fi_inject(ep, "", 1, self)) == -FI_EAGAIN)
		fi_cq_read(cq, &entry, 1);
	require(!result);
}

/* Only the stack and the registers of the program hold the secret. */
FRAME void in_mutex(void)
{
	volatile unsigned long secret = 0x5ec2e75ec2e75ec2;

	require(!pthread_mutex_lock(&mutex) && secret); /* at mutex */
}

FRAME void in_spin(void)
{
	/* clang-format off */
	while (!is_released) {} /* at spin */
	/* clang-format on */
}

FRAME void in_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);

	require(!epoll_ctl(fd, EPOLL_CTL_ADD, wake[0], &event));
	require(epoll_wait(fd, &event, 1, 600000) == 1); /* at epoll */
}

FRAME void in_recv(void)
{
	char byte;

	require(recv(wake[0], &byte, 1, MSG_PEEK) == 1); /* at recv */
}

/* A stop would make it return with only the first of its two bytes. */
FRAME void in_waitall(void)
{
	char bytes[2];

	require(write(halves[1], "", 1) == 1);
	require(recv(halves[0], bytes, 2, MSG_WAITALL) == 2);
}

FRAME void in_timeout(void)
{
	struct timeval timeout = { .tv_sec = 600 };
	char byte;

	require(!setsockopt(timed[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)));
	require(read(timed[0], &byte, 1) == 1);
}

/* Runs for long enough to be stopped, and is often just about to block. */
FRAME void in_turns(void)
{
	struct epoll_event event;
	int fd = epoll_create1(0);

	for (unsigned int i = 0; !is_released; i++)
		require(!epoll_wait(fd, &event, 1, !(i % 200000)));
}

static int await_wake(void *unused __attribute__((unused)))
{
	char byte;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return recv(wake[0], &byte, 1, MSG_PEEK) != 1;
}

/* Nothing but SIGKILL stops a thread that waits for the child of a vfork. */
FRAME void in_vfork(void)
{
	static _Alignas(16) char stack[1 << 16];
	int status;

	require(waitpid(clone(await_wake, stack + sizeof(stack), CLONE_VFORK | SIGCHLD, NULL),
			&status, 0) > 0);
}

static const struct way {
	const char *name;
	void (*wait)(void);
} ways[] = { { "mutex", in_mutex },	{ "spin", in_spin },	  { "epoll", in_epoll },
	     { "recv", in_recv },	{ "turns", in_turns },	  { "vfork", in_vfork },
	     { "waitall", in_waitall }, { "timeout", in_timeout } };

static void *run_thread(void *arg)
{
	const struct way *way = arg;

	prctl(PR_SET_NAME, way->name);
	way->wait(); /* at thread */
	returns++;
	return NULL;
}

static inline __attribute__((always_inline)) char read_byte(void)
{
	char byte = 0;

	require(read(STDIN_FILENO, &byte, 1) == 1); /* at read */
	return byte;
}

/* A "p" makes progress. */
FRAME void await_line(void)
{
	for (;;) {
		char byte = read_byte(); /* at await */

		if (byte == '\n')
			return;
		if (byte == 'p')
			make_progress();
	}
}

/* As a container's seccomp profile may. */
static void exec_without_ptrace(char **command)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, filter }));
	require(!execvp(*command, command));
}

/* Returns on SIGUSR1. */
FRAME void wait_elsewhere(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	require(sigwaitinfo(&signals, NULL) == SIGUSR1); /* at elsewhere */
}

int main(int argc, char **argv)
{
	pthread_t threads[sizeof(ways) / sizeof(*ways)];
	size_t count = 0;
	sigset_t signals;

	if (argc > 2 && !strcmp(argv[1], "without-ptrace"))
		exec_without_ptrace(argv + 2);
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	open_endpoint();
	require(!socketpair(AF_UNIX, SOCK_STREAM, 0, wake));
	require(!socketpair(AF_UNIX, SOCK_STREAM, 0, halves));
	require(!socketpair(AF_UNIX, SOCK_STREAM, 0, timed));
	pthread_mutex_lock(&mutex);
	for (int i = 1; i < argc; i++)
		for (size_t j = 0; j < sizeof(ways) / sizeof(*ways); j++)
			if (!strcmp(argv[i], ways[j].name))
				require(!pthread_create(&threads[count++], NULL, run_thread,
							(void *)&ways[j]));
	if (getenv("UNDUMPABLE"))
		prctl(PR_SET_DUMPABLE, 0);
	printf("under way as %d\n", getpid());
	fflush(stdout);
	if (getenv("ELSEWHERE"))
		wait_elsewhere();
	await_line(); /* at main */
	require(!returns);
	is_released = true;
	pthread_mutex_unlock(&mutex);
	require(write(wake[1], "", 1) + write(halves[1], "", 1) + write(timed[1], "", 1) == 3);
	while (count)
		pthread_join(threads[--count], NULL);
	return 0;
}
