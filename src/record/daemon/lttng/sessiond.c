/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starts lttng-sessiond, and kills it at the end. A daemon that others started is never stopped. */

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
/* This file also shows that a recorder started the system's daemon, and so may stop it. */
#define SYSTEM_PIDFILE SYSTEM_DIRECTORY "/efa-trace.pid"

#define SESSIOND_TIMEOUT (30 * SECOND)
#define EXIT_WAIT_MS 200

static bool is_alive(void)
{
	return lttng_session_daemon_alive() == 1;
}

/* Looks relative to the loaded liblttng-ctl, since the installation may have been moved. */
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

/* The daemon must be of the same LTTng release as the libraries. */
static char *find_program(void)
{
	char *program = NULL;

	if (getenv("LTTNG_SESSIOND_PATH"))
		return program_path(getenv("LTTNG_SESSIOND_PATH"));
	if (*LTTNG_HELPER_PREFIX)
		program = program_beside_library();
	return program ?: program_path(SESSIOND);
}

/* `lttng_home` is "" for the system's daemon. */
static _Noreturn void exec_sessiond(const char *program, const char *lttng_home, int log_fd)
{
	sigset_t blocked;

	dup2(log_fd, STDERR_FILENO);
	sigemptyset(&blocked);
	if (*lttng_home) {
		/* Slurm signals every process of a job, and the daemon has to outlive that. */
		sigaddset(&blocked, SIGTERM);
		sigaddset(&blocked, SIGINT);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	} else {
		setpgid(0, 0);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	/*
	 * --load with a directory that has no sessions keeps the user's saved ones from starting.
	 */
	if (*lttng_home)
		execl(program, SESSIOND, "--sig-parent", "--no-kernel", "--load", lttng_home, NULL);
	else
		execl(program, SESSIOND, "--sig-parent", "--pidfile", SYSTEM_PIDFILE, NULL);
	dprintf(log_fd, "cannot run %s: %m\n", program);
	_exit(EXIT_FAILURE);
}

static bool explain_start_failure(int log_fd, struct errmsg *errmsg)
{
	char text[256] = "";

	if (pread(log_fd, text, sizeof(text) - 1, 0) <= 0)
		return errmsg_set(errmsg, SESSIOND " did not start, and gave no reason");
	return errmsg_set(errmsg, SESSIOND " did not start: %.*s", (int)strcspn(text, "\n"), text);
}

static bool spawn(struct sessiond *sessiond, struct errmsg *errmsg)
{
	struct timespec timeout = timespec_from_ns(SESSIOND_TIMEOUT);
	char *program = find_program();
	int log_fd = memfd_create(SESSIOND, MFD_CLOEXEC);
	sigset_t signals;
	pid_t child;
	bool ready;

	if (!program) {
		close(log_fd);
		return errmsg_set(errmsg, SESSIOND " is not in PATH: install lttng-tools, or set "
						   "LTTNG_SESSIOND_PATH");
	}
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	/* Use a local: `sessiond` is in shared memory, where the child would store its 0. */
	child = fork();
	if (!child)
		exec_sessiond(program, sessiond->lttng_home, log_fd);
	sessiond->pid = child;
	free(program);
	if (sessiond->pid < 0) {
		close(log_fd);
		return errmsg_set(errmsg, "cannot start " SESSIOND ": %m");
	}
	sessiond->process_group = sessiond->pid;
	if (*sessiond->lttng_home) {
		/*
		 * The daemon keeps our former process group, and we move to a new one. The group's
		 * ID cannot be reused, since it is also the ID of our POSIX session.
		 */
		sessiond->process_group = getpgrp();
		setpgid(0, 0);
		sessiond->pidfd = pidfd_of(sessiond->pid);
	}
	ready = sigtimedwait(&signals, NULL, &timeout) == SIGUSR1 ||
		explain_start_failure(log_fd, errmsg);
	close(log_fd);
	return ready;
}

static bool share_system_daemon(struct sessiond *sessiond, struct errmsg *errmsg)
{
	uint64_t deadline = clock_now() + 2 * SECOND;

	sessiond->lock_fd = open(SYSTEM_LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	if (sessiond->lock_fd >= 0)
		flock(sessiond->lock_fd, LOCK_SH);
	if (is_alive() || spawn(sessiond, errmsg))
		return true;
	/* Another job may have started the daemon at the same moment. */
	while (sessiond->pid && !is_alive() && clock_now() < deadline)
		clock_sleep(10 * MILLISECOND);
	return is_alive();
}

/*
 * From LTTng 2.14, LTTNG_UST_APP_PATH sends the job to the daemon that was started with the same
 * LTTNG_UST_CTL_PATH.
 */
static bool job_would_find_running_daemon(void)
{
	const char *path = getenv("LTTNG_UST_APP_PATH");

	return !path || !LTTNG_SINCE(14) || !strcmp(path, getenv("LTTNG_UST_CTL_PATH") ?: "");
}

/*
 * Mounts `run_directory` over the system's LTTng directory, in a new mount namespace. Root's daemon
 * then makes its sockets where the job finds them through LTTNG_HOME.
 */
static bool mount_over_system(const char *run_directory)
{
	mkdir(SYSTEM_DIRECTORY, 0755);
	return !mkdir(run_directory, 0700) && !unshare(CLONE_NEWNS) &&
	       !mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) &&
	       !mount(run_directory, SYSTEM_DIRECTORY, NULL, MS_BIND, NULL);
}

/* Makes the daemon, liblttng-ctl and this process's LTTng-UST use the runtime directory. */
static bool use_runtime_dir(const struct runtime_dir *runtime_dir)
{
	char *run_directory = text_format("%s/.lttng", runtime_dir->path);
	bool is_moved = true;

	/* With both the mount and LTTNG_HOME, this process would register and be recorded twice. */
	if (!LTTNG_SINCE(14) && !getuid()) {
		is_moved = mount_over_system(run_directory);
	} else {
		setenv("LTTNG_HOME", runtime_dir->path, 1);
		setenv("LTTNG_RUNDIR", run_directory, 1);
		unsetenv("LTTNG_UST_APP_PATH");
		unsetenv("LTTNG_UST_CTL_PATH");
	}
	free(run_directory);
	return is_moved;
}

bool sessiond_start(struct sessiond *sessiond, const struct runtime_dir *runtime_dir,
		    struct errmsg *errmsg)
{
	*sessiond = (struct sessiond){ .pidfd = -1, .lock_fd = -1 };
	if (getuid() && job_would_find_running_daemon() && is_alive())
		return true;
	if (!use_runtime_dir(runtime_dir))
		return share_system_daemon(sessiond, errmsg);
	text_copy(sessiond->lttng_home, runtime_dir->path);
	return spawn(sessiond, errmsg);
}

void sessiond_explain_failure(const struct sessiond *sessiond, struct errmsg *errmsg)
{
	struct errmsg cause = *errmsg;

	/* A dying daemon hangs up before it stops listening, so give it time to exit. */
	if (sessiond->pidfd >= 0)
		poll(&(struct pollfd){ sessiond->pidfd, POLLIN, 0 }, 1, EXIT_WAIT_MS);
	if (!is_alive())
		errmsg_set(errmsg, SESSIOND " has just ended: try again");
	else if (!sessiond->pid &&
		 !strncmp(cause.text, SESSION_ERROR_PREFIX, strlen(SESSION_ERROR_PREFIX)))
		errmsg_set(errmsg, "%.900s: restart the " SESSIOND " that is running", cause.text);
}

/* The process group to kill on SIGALRM, or 0 once it has been killed. */
static volatile sig_atomic_t watched_group;

static void kill_watched_group(int signal)
{
	(void)signal;
	if (watched_group)
		kill(-watched_group, SIGKILL);
	watched_group = 0;
}

void sessiond_arm_timeout(const struct sessiond *sessiond)
{
	if (!sessiond->pid)
		return;
	watched_group = sessiond->process_group;
	signal(SIGALRM, kill_watched_group);
	alarm(SESSIOND_TIMEOUT / SECOND);
}

bool sessiond_disarm_timeout(const struct sessiond *sessiond, struct errmsg *errmsg)
{
	alarm(0);
	signal(SIGALRM, SIG_IGN);
	return !sessiond->pid || watched_group ||
	       errmsg_set(errmsg, SESSIOND " hung as it started its consumer: try again");
}

/*
 * Kills a daemon that has no session left, and its consumer. SIGTERM would take half a second,
 * since the daemon waits for a timer.
 */
static void kill_group(pid_t group, int pidfd)
{
	kill(-group, SIGKILL);
	if (pidfd >= 0)
		poll(&(struct pollfd){ pidfd, POLLIN, 0 }, 1, SESSIOND_TIMEOUT / MILLISECOND);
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

/*
 * Returns the pid of a system daemon that a recorder started, or 0. The pidfile outlives a killed
 * daemon, so the command line of that pid is checked too.
 */
static pid_t own_system_daemon_pid(void)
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

/* The last job stops the system's daemon, unless the user has created sessions in it meanwhile. */
static void leave_system_daemon(int lock_fd)
{
	struct lttng_session *sessions = NULL;
	pid_t pid;

	flock(lock_fd, LOCK_UN);
	if (flock(lock_fd, LOCK_EX | LOCK_NB))
		return;
	pid = own_system_daemon_pid();
	if (pid && !lttng_list_sessions(&sessions)) {
		kill_group(pid, pidfd_of(pid));
		unlink(SYSTEM_PIDFILE);
	}
	free(sessions);
	flock(lock_fd, LOCK_UN);
}

void sessiond_stop(struct sessiond *sessiond)
{
	if (sessiond->lock_fd >= 0)
		leave_system_daemon(sessiond->lock_fd);
	if (!*sessiond->lttng_home)
		return;
	/* Do so even if the daemon has died, since its consumer may not notice that. */
	if (sessiond->process_group)
		kill_group(sessiond->process_group, sessiond->pidfd);
	sessiond->process_group = 0;
}
