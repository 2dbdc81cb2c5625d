/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * efa-recorder, which the first `efa-trace record` on a node starts.
 *
 * It is two processes. The keeper serves the job. Its parent, the warden, only waits:
 * if the keeper is killed, it ends the session and leaves the trace readable.
 */

#include "config.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/daemon/event_loop.h"
#include "record/daemon/flight/snapshot_writer.h"
#include "record/daemon/recording/fd_limit.h"
#include "record/protocol/socket_file.h"

/* We have inherited all from one rank, and so would LTTng's daemons. */
static void shed_inheritance(void)
{
	static const int ignored[] = { SIGINT,	SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2,
				       SIGPIPE, SIGALRM, SIGTSTP, SIGXCPU, SIGXFSZ, SIGIO };
	struct rlimit limit;
	cpu_set_t cpus;

	/* What is sent to a whole job ends its ranks, and we end after those. */
	for (size_t i = 0; i < COUNT_OF(ignored); i++)
		signal(ignored[i], SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	/* The consumer must not compete with that rank for its core. A cpuset still applies. */
	memset(&cpus, 0xff, sizeof(cpus));
	sched_setaffinity(0, sizeof(cpus), &cpus);

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)descriptors_wanted());
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	/* The job's directory is no place for a core file of LTTng's. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	fcntl(ORDER_LISTENER, F_SETFD, FD_CLOEXEC);
}

static _Noreturn void keep(struct recording *recording, struct clients *clients)
{
	struct errmsg errmsg;

	recording->has_started = recording_start(recording, &errmsg);
	if (recording->has_started) {
		keeper_run(recording, clients);
	} else {
		recording_abandon(recording);
		clients_refuse(clients, errmsg.text);
	}
	recording_see_off(recording);
	/* LTTng-UST's destructor would only wait for a daemon that is gone. */
	_exit(EXIT_SUCCESS);
}

/* The keeper may be writing for a long time, and must not seem dead to other nodes meanwhile. */
static int watch(const struct recording *recording, pid_t keeper)
{
	struct timespec beat = timespec_from_ns(NODE_BEAT);
	int status = -1;
	sigset_t ended;

	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ended, NULL);
	while (!waitpid(keeper, &status, WNOHANG))
		if (sigtimedwait(&ended, NULL, &beat) < 0)
			node_beat(&recording->node, &recording->order.directory);
	return status;
}

/* For a keeper that was killed. */
static void put_in_order(struct recording *recording)
{
	recording_take_over(recording);
	if (!recording->has_started) {
		/* Nobody has been answered, and so the wrappers start another recorder. */
		recording_abandon(recording);
	} else if (!recording->is_closed) {
		if (session_exists(&recording->flight))
			saving_remains(recording);
		recording_close(recording);
	}
	recording_see_off(recording);
}

int main(void)
{
	static struct clients clients;
	struct recording *recording = mmap(NULL, sizeof(*recording), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct errmsg errmsg;
	int status = -1;
	pid_t keeper;

	if (recording == MAP_FAILED)
		return EXIT_FAILURE;
	if (recv(STDIN_FILENO, &recording->order, sizeof(recording->order),
		 MSG_DONTWAIT | MSG_TRUNC) != sizeof(recording->order))
		errx(EXIT_FAILURE,
		     "this program works, but only `efa-trace record` of the same build can use it");
	shed_inheritance();
	clients_init(&clients, ORDER_LISTENER);
	if (!recording_open(recording, &errmsg)) {
		clients_refuse(&clients, errmsg.text);
		return EXIT_FAILURE;
	}
	clients.listeners[1] =
		socket_file_listen(&recording->order.directory, recording->node.name);

	keeper = fork();
	if (!keeper)
		keep(recording, &clients);
	prctl(PR_SET_NAME, "efa-warden");
	if (keeper > 0)
		status = watch(recording, keeper);
	if (status)
		put_in_order(recording);
	/* The daemon has ended. If nobody else waits for it, it would seem to live on. */
	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
