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

#define SESSIOND_TIMEOUT (30 * SECOND)
#define EXIT_WAIT_MS 200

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

static _Noreturn void exec_sessiond(const char *program, const char *lttng_home, int log_fd)
{
	sigset_t blocked;

	dup2(log_fd, STDERR_FILENO);
	sigemptyset(&blocked);
	if (*lttng_home) {
		/* Slurm signals every process of a job, and we need the daemon after that. */
		sigaddset(&blocked, SIGTERM);
		sigaddset(&blocked, SIGINT);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	} else {
		setpgid(0, 0);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	/* Loading from a directory with no sessions keeps the user's saved ones from starting. */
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
	/* Not straight into `daemon`, which the child shares. */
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
		/* It keeps the group that we had, whose ID stays taken since our session has it
		 * too. */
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
	/* Another job may have started it in the same instant. */
	while (sessiond->pid && !is_alive() && clock_now() < deadline)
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
static bool use_runtime_dir(const struct runtime_dir *runtime_dir)
{
	char *run_directory = text_format("%s/.lttng", runtime_dir->path);
	bool is_moved = true;

	/* With the mount and LTTNG_HOME, we would register twice, and record all twice. */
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

	/* One that is dying hangs up before it stops listening. */
	if (sessiond->pidfd >= 0)
		poll(&(struct pollfd){ sessiond->pidfd, POLLIN, 0 }, 1, EXIT_WAIT_MS);
	if (!is_alive())
		errmsg_set(errmsg, SESSIOND " has just ended: try again");
	else if (!sessiond->pid &&
		 !strncmp(cause.text, SESSION_ERROR_PREFIX, strlen(SESSION_ERROR_PREFIX)))
		errmsg_set(errmsg, "%.900s: restart the " SESSIOND " that is running", cause.text);
}

/* The group of the daemon on trial, or 0 once it has been killed. */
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
 * For a daemon that has no session left, with its consumer. Asked politely, it would
 * take half a second, to wait for a timer.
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

/* The file outlives a daemon that was killed, so its pid may be anyone's by now. */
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

/* The last job stops it, unless the user has made sessions there meanwhile. */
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
	/* Also if the daemon has died: its consumer may not notice that. */
	if (sessiond->process_group)
		kill_group(sessiond->process_group, sessiond->pidfd);
	sessiond->process_group = 0;
}
