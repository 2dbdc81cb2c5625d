/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Passes signals in, and the way that the command ended out. */

#include "config.h"

#include "record/child.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/program.h"

/* The command is not killed with us: a job must outlive its recorder. */
bool child_start(struct child *child, char **command)
{
	struct sigaction on_child;
	sigset_t all, mask;

	sigfillset(&all);
	/* A terminal sends these to the whole group, and the shell must see us stop too. */
	sigdelset(&all, SIGTTIN);
	sigdelset(&all, SIGTTOU);
	child->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child->signals < 0)
		return false;
	sigprocmask(SIG_BLOCK, &all, &mask);
	/* If it is ignored, the child's status is thrown away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);

	child->pid = fork();
	if (child->pid <= 0) {
		sigaction(SIGCHLD, &on_child, NULL);
		sigprocmask(SIG_SETMASK, &mask, NULL);
		if (!child->pid)
			_exit(program_exec(command));
		return false;
	}
	sentinel_start(&child->sentinel);
	/* Whoever is at the other end of a pipe must notice when the command closes it. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	return true;
}

int child_next_signal(const struct child *child)
{
	struct signalfd_siginfo info;

	/* A failed write of our own raises SIGPIPE in our own name. */
	while (read(child->signals, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD && (pid_t)info.ssi_pid != getpid())
			return info.ssi_signo;
	return 0;
}

void child_pass_signal(struct child *child, int signal)
{
	if (!sentinel_got(&child->sentinel, signal) || getpgid(child->pid) != getpgrp())
		kill(child->pid, signal);
	if (signal == SIGTSTP) {
		sigset_t stop;

		/* Unlike SIGSTOP, this does nothing where it does nothing to the command. */
		sigemptyset(&stop);
		sigaddset(&stop, signal);
		raise(signal);
		sigprocmask(SIG_UNBLOCK, &stop, NULL);
		sigprocmask(SIG_BLOCK, &stop, NULL);
	}
}

bool child_ended(struct child *child, int *status)
{
	pid_t pid;

	/* As the first process of a container, we also inherit every orphan. */
	while ((pid = waitpid(-1, status, WNOHANG)) > 0 && pid != child->pid)
		;
	if (pid <= 0)
		return false;
	sentinel_stop(&child->sentinel);
	return true;
}

int child_imitate(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	/* Our core file would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	signal(WTERMSIG(status), SIG_DFL);
	raise(WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	return 128 + WTERMSIG(status);
}
