/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Waits for the worker, keeps the node's heartbeat going, and finishes for a killed worker. */

#include "config.h"

#include "record/daemon/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "record/daemon/flight/snapshot_writer.h"
#include "record/daemon/recording/lifecycle.h"

/* What `ps` shows. */
#define PROCESS_NAME "efa-warden"

/* Sends the heartbeat from here, since the worker may be busy writing for a long time. */
static int wait_for_worker(const struct recording *recording, pid_t worker)
{
	struct timespec heartbeat = timespec_from_ns(NODE_HEARTBEAT_INTERVAL);
	int status = -1;
	sigset_t ended;

	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &ended, NULL);
	while (!waitpid(worker, &status, WNOHANG))
		if (sigtimedwait(&ended, NULL, &heartbeat) < 0)
			node_heartbeat(&recording->node, &recording->config.directory);
	return status;
}

/* Completes whatever the killed worker had left to do. */
static void finish_for_worker(struct recording *recording)
{
	recording_take_over(recording);
	if (!recording->has_started) {
		/* No wrapper has had a reply yet, so they will start another recorder. */
		recording_abort(recording);
	} else if (!recording->is_closed) {
		if (session_exists(&recording->sessions.flight))
			snapshot_write_after_kill(recording);
		recording_close(recording);
	}
	recording_clean_up(recording);
}

int supervisor_run(struct recording *recording, pid_t worker)
{
	int status = -1;

	prctl(PR_SET_NAME, PROCESS_NAME);
	if (worker > 0)
		status = wait_for_worker(recording, worker);
	if (status)
		finish_for_worker(recording);
	/* Reap the session daemon, which has ended. As a zombie it would seem to live on. */
	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
