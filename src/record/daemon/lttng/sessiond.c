/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds or starts lttng-sessiond, and stops what we started. */

#include "config.h"

#include "record/daemon/lttng/sessiond.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lttng/lttng.h>

#include "base/clock.h"
#include "base/pidfd.h"
#include "launch/program.h"
#include "record/daemon/lttng/session.h"
#include "record/daemon/lttng/version.h"

#define SESSIOND "lttng-sessiond"
#define SYSTEM_DIRECTORY "/var/run/lttng"
#define SYSTEM_LOCK SYSTEM_DIRECTORY "/efa-trace.lock"
/* Also the sign that a recorder started the system's daemon, and so may stop it. */
#define SYSTEM_PIDFILE SYSTEM_DIRECTORY "/efa-trace.pid"

#define PATIENCE (30 * SECOND)
#define DYING_MS 200

static bool is_alive(void)
{
	return lttng_session_daemon_alive() == 1;
}

/* From where liblttng-ctl was loaded, since it may have moved with the installation. */
static char *program_beside_library(void)
{
	char *path, *program;
	Dl_info library;

	if (!dladdr(dlsym(RTLD_DEFAULT, "lttng_session_daemon_alive"), &library))
		return NULL;
	path = text_format("%.*s/../bin/" SESSIOND,
			   (int)(strrchr(library.dli_fname, '/') - library.dli_fname),
			   library.dli_fname);
	program = program_path(path);
	free(path);
	return program;
}

/* It must be of the same release as the libraries. */
static char *find_program(void)
{
	char *program = NULL;

	if (getenv("LTTNG_SESSIOND_PATH"))
		return program_path(getenv("LTTNG_SESSIOND_PATH"));
	if (*LTTNG_HELPER_PREFIX)
		program = program_beside_library();
	return program ?: program_path(SESSIOND);
}

static _Noreturn void become_daemon(const char *program, const char *home, int log)
{
	sigset_t blocked;

	dup2(log, STDERR_FILENO);
	sigemptyset(&blocked);
	if (*home) {
		/* Slurm signals every process of a job, and we need the daemon after that. */
		sigaddset(&blocked, SIGTERM);
		sigaddset(&blocked, SIGINT);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	} else {
		setpgid(0, 0);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	/* Loading from a directory with no sessions keeps the user's saved ones from starting. */
	if (*home)
		execl(program, SESSIOND, "--sig-parent", "--no-kernel", "--load", home, NULL);
	else
		execl(program, SESSIOND, "--sig-parent", "--pidfile", SYSTEM_PIDFILE, NULL);
	dprintf(log, "cannot run %s: %m\n", program);
	_exit(EXIT_FAILURE);
}

static bool explain(int log, struct errmsg *errmsg)
{
	char text[256] = "";

	if (pread(log, text, sizeof(text) - 1, 0) <= 0)
		return errmsg_set(errmsg, SESSIOND " did not start, and gave no reason");
	return errmsg_set(errmsg, SESSIOND " did not start: %.*s", (int)strcspn(text, "\n"), text);
}

static bool spawn(struct daemon *daemon, struct errmsg *errmsg)
{
	struct timespec patience = timespec_from_ns(PATIENCE);
	char *program = find_program();
	int log = memfd_create(SESSIOND, MFD_CLOEXEC);
	sigset_t news;
	pid_t child;
	bool ready;

	if (!program) {
		close(log);
		return errmsg_set(errmsg, SESSIOND " is not in PATH: install lttng-tools, or set "
						   "LTTNG_SESSIOND_PATH");
	}
	sigemptyset(&news);
	sigaddset(&news, SIGUSR1);
	sigaddset(&news, SIGCHLD);
	sigprocmask(SIG_BLOCK, &news, NULL);
	/* Not straight into `daemon`, which the child shares. */
	child = fork();
	if (!child)
		become_daemon(program, daemon->home, log);
	daemon->pid = child;
	free(program);
	if (daemon->pid < 0) {
		close(log);
		return errmsg_set(errmsg, "cannot start " SESSIOND ": %m");
	}
	daemon->group = daemon->pid;
	if (*daemon->home) {
		/* It keeps the group that we had, whose ID stays taken since our session has it
		 * too. */
		daemon->group = getpgrp();
		setpgid(0, 0);
		daemon->process = pidfd_of(daemon->pid);
	}
	ready = sigtimedwait(&news, NULL, &patience) == SIGUSR1 || explain(log, errmsg);
	close(log);
	return ready;
}

static bool share_system_daemon(struct daemon *daemon, struct errmsg *errmsg)
{
	uint64_t deadline = clock_now() + 2 * SECOND;

	daemon->lock = open(SYSTEM_LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	if (daemon->lock >= 0)
		flock(daemon->lock, LOCK_SH);
	if (is_alive() || spawn(daemon, errmsg))
		return true;
	/* Another job may have started it in the same instant. */
	while (daemon->pid && !is_alive() && clock_now() < deadline)
		clock_sleep(10 * MILLISECOND);
	return is_alive();
}

/* From LTTng 2.14, the first variable sends the job to the daemon that was started with the second.
 */
static bool job_would_find_running_daemon(void)
{
	const char *path = getenv("LTTNG_UST_APP_PATH");

	return !path || !LTTNG_SINCE(14) || !strcmp(path, getenv("LTTNG_UST_CTL_PATH") ?: "");
}

/* What root's daemon takes for the system's directory, the job then finds in LTTNG_HOME. */
static bool mount_over_system(const char *run_directory)
{
	mkdir(SYSTEM_DIRECTORY, 0755);
	return !mkdir(run_directory, 0700) && !unshare(CLONE_NEWNS) &&
	       !mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) &&
	       !mount(run_directory, SYSTEM_DIRECTORY, NULL, MS_BIND, NULL);
}

/* Has the daemon, liblttng-ctl and LTTng-UST in this process meet in the home. */
static bool move_into(const struct home *home)
{
	char *run_directory = text_format("%s/.lttng", home->path);
	bool is_moved = true;

	/* With the mount and LTTNG_HOME, we would register twice, and record all twice. */
	if (!LTTNG_SINCE(14) && !getuid()) {
		is_moved = mount_over_system(run_directory);
	} else {
		setenv("LTTNG_HOME", home->path, 1);
		setenv("LTTNG_RUNDIR", run_directory, 1);
		unsetenv("LTTNG_UST_APP_PATH");
		unsetenv("LTTNG_UST_CTL_PATH");
	}
	free(run_directory);
	return is_moved;
}

bool daemon_start(struct daemon *daemon, const struct home *home, struct errmsg *errmsg)
{
	*daemon = (struct daemon){ .process = -1, .lock = -1 };
	if (getuid() && job_would_find_running_daemon() && is_alive())
		return true;
	if (!move_into(home))
		return share_system_daemon(daemon, errmsg);
	text_copy(daemon->home, home->path);
	return spawn(daemon, errmsg);
}

void daemon_take_blame(const struct daemon *daemon, struct errmsg *errmsg)
{
	struct errmsg cause = *errmsg;

	/* One that is dying hangs up before it stops listening. */
	if (daemon->process >= 0)
		poll(&(struct pollfd){ daemon->process, POLLIN, 0 }, 1, DYING_MS);
	if (!is_alive())
		errmsg_set(errmsg, SESSIOND " has just ended: try again");
	else if (!daemon->pid && !strncmp(cause.text, SESSION_FAULT, strlen(SESSION_FAULT)))
		errmsg_set(errmsg, "%.900s: restart the " SESSIOND " that is running", cause.text);
}

/* The group of the daemon on trial, or 0 once it has been killed. */
static volatile sig_atomic_t on_trial;

static void condemn(int signal)
{
	(void)signal;
	if (on_trial)
		kill(-on_trial, SIGKILL);
	on_trial = 0;
}

void daemon_begin_trial(const struct daemon *daemon)
{
	if (!daemon->pid)
		return;
	on_trial = daemon->group;
	signal(SIGALRM, condemn);
	alarm(PATIENCE / SECOND);
}

bool daemon_end_trial(const struct daemon *daemon, struct errmsg *errmsg)
{
	alarm(0);
	signal(SIGALRM, SIG_IGN);
	return !daemon->pid || on_trial ||
	       errmsg_set(errmsg, SESSIOND " hung as it started its consumer: try again");
}

/*
 * For a daemon that has no session left, with its consumer. Asked politely, it would
 * take half a second, to wait for a timer.
 */
static void end_group(pid_t group, int process)
{
	kill(-group, SIGKILL);
	if (process >= 0)
		poll(&(struct pollfd){ process, POLLIN, 0 }, 1, PATIENCE / MILLISECOND);
}

static ssize_t read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[len < 0 ? 0 : len] = '\0';
	return len < 0 ? 0 : len;
}

/* The file outlives a daemon that was killed, so its pid may be anyone's by now. */
static pid_t system_daemon_of_ours(void)
{
	char text[256], *path;
	ssize_t len;
	pid_t pid;

	read_text(SYSTEM_PIDFILE, text, sizeof(text));
	pid = strtol(text, NULL, 10);
	path = text_format("/proc/%d/cmdline", pid);
	len = read_text(path, text, sizeof(text));
	free(path);
	return memmem(text, len, SYSTEM_PIDFILE, strlen(SYSTEM_PIDFILE)) ? pid : 0;
}

/* The last job stops it, unless the user has made sessions there meanwhile. */
static void leave_system_daemon(int lock)
{
	struct lttng_session *sessions = NULL;
	pid_t pid;

	flock(lock, LOCK_UN);
	if (flock(lock, LOCK_EX | LOCK_NB))
		return;
	pid = system_daemon_of_ours();
	if (pid && !lttng_list_sessions(&sessions)) {
		end_group(pid, pidfd_of(pid));
		unlink(SYSTEM_PIDFILE);
	}
	free(sessions);
	flock(lock, LOCK_UN);
}

void daemon_stop(struct daemon *daemon)
{
	if (daemon->lock >= 0)
		leave_system_daemon(daemon->lock);
	if (!*daemon->home)
		return;
	/* Also if the daemon has died: its consumer may not notice that. */
	if (daemon->group)
		end_group(daemon->group, daemon->process);
	daemon->group = 0;
}
