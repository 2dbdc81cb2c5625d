/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The idle process blocks every signal, and says on request whether a given one is pending. */

#include "config.h"

#include "record/client/signal_detector.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "launch/program.h"

#define PROCESS_NAME "efa-sentinel"

/* How long the process waits for the signal: Slurm signals a job's processes one by one. */
#define SIGNAL_WAIT (20 * MILLISECOND)
#define REPLY_TIMEOUT_MS 1000

/* `pkill efa-trace` is meant for the wrapper, and must not match this process too. */
static void set_process_name(void)
{
	int fd = open("/proc/self/cmdline", O_RDONLY);
	char block[4096];
	size_t len = 0;

	for (ssize_t got; fd >= 0 && (got = read(fd, block, sizeof(block))) > 0;)
		len += got;
	memset(program_invocation_name, 0, len);
	snprintf(program_invocation_name, len, PROCESS_NAME);
	prctl(PR_SET_NAME, PROCESS_NAME);
}

static _Noreturn void serve_queries(int fd)
{
	struct timespec wait = timespec_from_ns(SIGNAL_WAIT);
	sigset_t signals;
	int signal;

	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	set_process_name();
	dup2(fd, STDIN_FILENO);
	program_close_from(STDOUT_FILENO);
	while (read(STDIN_FILENO, &signal, sizeof(signal)) == sizeof(signal)) {
		sigemptyset(&signals);
		sigaddset(&signals, signal);
		signal = sigtimedwait(&signals, NULL, &wait);
		send(STDIN_FILENO, &signal, sizeof(signal), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

void signal_detector_start(struct signal_detector *detector)
{
	int ends[2];

	*detector = (struct signal_detector){ -1, -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	detector->pid = fork();
	if (!detector->pid)
		serve_queries(ends[1]);
	close(ends[1]);
	detector->fd = ends[0];
}

bool signal_detector_received(const struct signal_detector *detector, int signal)
{
	int reply;

	/* Discard replies to earlier queries that timed out. */
	while (recv(detector->fd, &reply, sizeof(reply), MSG_DONTWAIT) > 0)
		;
	return send(detector->fd, &signal, sizeof(signal), MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
	       poll(&(struct pollfd){ detector->fd, POLLIN, 0 }, 1, REPLY_TIMEOUT_MS) > 0 &&
	       recv(detector->fd, &reply, sizeof(reply), MSG_DONTWAIT) > 0 && reply == signal;
}

void signal_detector_stop(struct signal_detector *detector)
{
	/* If child_has_ended() has already reaped the process, its pid may have been reused. */
	if (detector->pid > 0 && !waitpid(detector->pid, NULL, WNOHANG)) {
		kill(detector->pid, SIGKILL);
		waitpid(detector->pid, NULL, 0);
	}
	if (detector->fd >= 0)
		close(detector->fd);
}
