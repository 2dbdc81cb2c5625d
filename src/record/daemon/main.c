/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * efa-recorder: the daemon that records one node. The node's first `efa-trace record` starts it.
 *
 * It runs as two processes. The worker serves the job (event_loop.c). Its parent only waits, and
 * finishes the trace if the worker is killed (supervisor.c). The directories, lowest layer first:
 *
 *	lttng/		the session daemon, sessions, channels and stream files
 *	tables/		what each traced process shares with the recorder
 *	events/		the recorder's own tracepoints
 *	recording/	the state of the recording, its start and end, and the job's processes
 *	counters/	samples of the endpoints' and the NICs' counters
 *	control/	changes to the sessions while the job runs
 *	stacks/		the stacks of the job's threads, at a stall or a snapshot
 *	flight/		snapshots of the flight recorder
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
#include <sys/resource.h>
#include <unistd.h>

#include "record/daemon/event_loop.h"
#include "record/daemon/recording/fd_limit.h"
#include "record/daemon/recording/lifecycle.h"
#include "record/daemon/stacks/helper.h"
#include "record/daemon/supervisor.h"
#include "record/protocol/socket_file.h"

/*
 * The recorder has inherited the settings of one rank, and would pass them on to LTTng's daemons.
 */
static void reset_inherited_state(void)
{
	static const int ignored[] = { SIGINT,	SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2,
				       SIGPIPE, SIGALRM, SIGTSTP, SIGXCPU, SIGXFSZ, SIGIO };
	struct rlimit limit;
	cpu_set_t cpus;

	/* A signal for the whole job ends its ranks, and the recorder must outlive them. */
	for (size_t i = 0; i < COUNT_OF(ignored); i++)
		signal(ignored[i], SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	/* LTTng's consumer must not compete with that rank for its core. A cpuset still applies. */
	memset(&cpus, 0xff, sizeof(cpus));
	sched_setaffinity(0, sizeof(cpus), &cpus);

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)fd_limit_wanted());
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	/* LTTng must not leave a core file in the job's working directory. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	fcntl(RECORDER_LISTENER_FD, F_SETFD, FD_CLOEXEC);
}

static _Noreturn void run_worker(struct recording *recording, struct client_list *clients)
{
	struct errmsg errmsg;

	recording->has_started = recording_start(recording, &errmsg);
	if (recording->has_started) {
		event_loop_run(recording, clients);
	} else {
		recording_abort(recording);
		clients_refuse(clients, errmsg.text);
	}
	recording_clean_up(recording);
	/* Skip LTTng-UST's destructor, which would wait for a daemon that is gone. */
	_exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	static struct client_list clients;
	struct recording *recording = mmap(NULL, sizeof(*recording), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct errmsg errmsg;
	pid_t worker;

	if (argc == 3 && !strcmp(argv[1], HELPER_ARGUMENT))
		helper_run(strtol(argv[2], NULL, 10));
	if (recording == MAP_FAILED)
		return EXIT_FAILURE;
	if (recv(STDIN_FILENO, &recording->config, sizeof(recording->config),
		 MSG_DONTWAIT | MSG_TRUNC) != sizeof(recording->config))
		errx(EXIT_FAILURE,
		     "this program works, but only `efa-trace record` of the same build can use it");
	reset_inherited_state();
	clients_init(&clients, RECORDER_LISTENER_FD);
	if (!recording_open(recording, &errmsg)) {
		clients_refuse(&clients, errmsg.text);
		return EXIT_FAILURE;
	}
	clients.listeners[1] =
		socket_file_listen(&recording->config.directory, recording->node.name);

	worker = fork();
	if (!worker)
		run_worker(recording, &clients);
	return supervisor_run(recording, worker);
}
