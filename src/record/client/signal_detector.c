/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A process that blocks every signal, and says on request whether one is waiting. */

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

#define NAME "efa-sentinel"

/* Slurm signals a job's processes one after the other. */
#define GRACE (20 * MILLISECOND)
#define PATIENCE_MS 1000

/* `pkill efa-trace` is meant for the wrapper, and must not look like a signal to all. */
static void take_own_name(void)
{
	int fd = open("/proc/self/cmdline", O_RDONLY);
	char block[4096];
	size_t len = 0;

	for (ssize_t got; fd >= 0 && (got = read(fd, block, sizeof(block))) > 0;)
		len += got;
	memset(program_invocation_name, 0, len);
	snprintf(program_invocation_name, len, NAME);
	prctl(PR_SET_NAME, NAME);
}

static _Noreturn void stand(int link)
{
	struct timespec grace = timespec_from_ns(GRACE);
	sigset_t signals;
	int signal;

	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	take_own_name();
	dup2(link, STDIN_FILENO);
	program_close_from(STDOUT_FILENO);
	while (read(STDIN_FILENO, &signal, sizeof(signal)) == sizeof(signal)) {
		sigemptyset(&signals);
		sigaddset(&signals, signal);
		signal = sigtimedwait(&signals, NULL, &grace);
		send(STDIN_FILENO, &signal, sizeof(signal), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

void sentinel_start(struct sentinel *sentinel)
{
	int ends[2];

	*sentinel = (struct sentinel){ -1, -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	sentinel->pid = fork();
	if (!sentinel->pid)
		stand(ends[1]);
	close(ends[1]);
	sentinel->link = ends[0];
}

bool sentinel_got(const struct sentinel *sentinel, int signal)
{
	int answer;

	/* Answers that came too late. */
	while (recv(sentinel->link, &answer, sizeof(answer), MSG_DONTWAIT) > 0)
		;
	return send(sentinel->link, &signal, sizeof(signal), MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
	       poll(&(struct pollfd){ sentinel->link, POLLIN, 0 }, 1, PATIENCE_MS) > 0 &&
	       recv(sentinel->link, &answer, sizeof(answer), MSG_DONTWAIT) > 0 && answer == signal;
}

void sentinel_stop(struct sentinel *sentinel)
{
	/* If it has been waited for already, its pid may be another's. */
	if (sentinel->pid > 0 && !waitpid(sentinel->pid, NULL, WNOHANG)) {
		kill(sentinel->pid, SIGKILL);
		waitpid(sentinel->pid, NULL, 0);
	}
	if (sentinel->link >= 0)
		close(sentinel->link);
}
