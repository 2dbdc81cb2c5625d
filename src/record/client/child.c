/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Forwards signals to the command, and reproduces the way that the command ended. */

#include "config.h"

#include "record/client/child.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "launch/program.h"

/* How long a command may take to stop after SIGTSTP. It may first restore its terminal. */
#define TSTP_TIMEOUT (5 * SECOND)

/* The command gets no PR_SET_PDEATHSIG: the job must go on if the wrapper is killed. */
bool child_start(struct child *child, char **command)
{
	struct sigaction old_sigchld;
	sigset_t all, old_mask;

	*child = (struct child){ 0 };
	sigfillset(&all);
	/*
	 * A terminal sends these to the whole group, and the shell must see the wrapper stop too.
	 */
	sigdelset(&all, SIGTTIN);
	sigdelset(&all, SIGTTOU);
	child->signal_fd = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child->signal_fd < 0)
		return false;
	sigprocmask(SIG_BLOCK, &all, &old_mask);
	/* If SIGCHLD were ignored, the kernel would discard the child's status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &old_sigchld);

	child->pid = fork();
	if (child->pid <= 0) {
		sigaction(SIGCHLD, &old_sigchld, NULL);
		sigprocmask(SIG_SETMASK, &old_mask, NULL);
		if (!child->pid)
			_exit(program_exec(command));
		return false;
	}
	signal_detector_start(&child->detector);
	/* The other end of a pipe must notice when the command closes it. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	return true;
}

int child_next_signal(const struct child *child)
{
	struct signalfd_siginfo info;

	/* Skip our own signals: a failed write raises SIGPIPE with our pid as the sender. */
	while (read(child->signal_fd, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD && (pid_t)info.ssi_pid != getpid())
			return info.ssi_signo;
	return 0;
}

void child_forward_signal(struct child *child, int signal)
{
	if (!signal_detector_received(&child->detector, signal) || getpgid(child->pid) != getpgrp())
		kill(child->pid, signal);
	if (signal == SIGTSTP || signal == SIGCONT)
		child->tstp_deadline = signal == SIGTSTP ? clock_now() + TSTP_TIMEOUT : 0;
}

/*
 * If the command stops on Ctrl-Z, the shell must see the wrapper stop too. Any other stop is not
 * followed, since a debugger that stops only the command would never continue the wrapper.
 */
static void stop_if_command_stopped(struct child *child)
{
	if (!child->is_stopped || clock_now() > child->tstp_deadline)
		return;
	child->tstp_deadline = 0;
	raise(SIGSTOP);
}

bool child_has_ended(struct child *child, int *status)
{
	pid_t pid;

	/* As the first process of a container, the wrapper also has to reap every orphan. */
	while ((pid = waitpid(-1, status, WNOHANG | WUNTRACED | WCONTINUED)) > 0) {
		if (pid != child->pid)
			continue;
		if (WIFEXITED(*status) || WIFSIGNALED(*status)) {
			signal_detector_stop(&child->detector);
			return true;
		}
		child->is_stopped = WIFSTOPPED(*status);
	}
	stop_if_command_stopped(child);
	return false;
}

int child_propagate_status(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	/* The wrapper's core file would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	signal(WTERMSIG(status), SIG_DFL);
	raise(WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	return 128 + WTERMSIG(status);
}
