/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds or starts the LTTng session daemon that a node records with. There are three cases.
 *
 * If the user runs a daemon, the recorder uses it, so that the user's own sessions see the job too.
 *
 * Otherwise the recorder starts a private daemon in its runtime directory in /dev/shm, since the
 * home directory may be shared with other nodes.
 *
 * Root's daemon ignores LTTNG_HOME and becomes the system's. From LTTng 2.14, LTTNG_RUNDIR makes it
 * private. Under 2.13 a mount namespace does; where that is forbidden, all of root's jobs share the
 * system's daemon.
 */

#ifndef RECORD_DAEMON_LTTNG_SESSIOND_H
#define RECORD_DAEMON_LTTNG_SESSIOND_H

#include <sys/types.h>

#include "record/shm/runtime_dir.h"

struct sessiond {
	/* LTTNG_HOME of the private daemon, or "" if the daemon is not private. */
	char lttng_home[RUNTIME_DIR_PATH_SIZE];
	/* A pidfd for the private daemon, or -1. */
	int pidfd;
	/* The daemon's pid if this recorder started it, or else 0. */
	pid_t pid;
	/* The process group of that daemon and its consumer, or 0. */
	pid_t process_group;
	/* Holds a shared lock while this recorder uses the system's daemon; or -1. */
	int lock_fd;
};

/*
 * The caller must be alone in the first process group of its POSIX session, and not lead that
 * group. A private daemon ends with the caller. Call sessiond_stop() even if this fails.
 */
bool sessiond_start(struct sessiond *sessiond, const struct runtime_dir *runtime_dir,
		    struct errmsg *errmsg);

/* Call after a failure. If the daemon is the cause, rewrites `errmsg` to say what to do. */
void sessiond_explain_failure(const struct sessiond *sessiond, struct errmsg *errmsg);

/*
 * liblttng-ctl waits for ever for a daemon that hangs, as happens if its consumer cannot reach it.
 * Between these two calls, a daemon that we started is killed after a timeout, which makes the
 * waiting call fail. The second function returns false if that has happened.
 */
void sessiond_arm_timeout(const struct sessiond *sessiond);
bool sessiond_disarm_timeout(const struct sessiond *sessiond, struct errmsg *errmsg);

/* Stops the daemon if it is ours to stop. A child of the starting process may call this too. */
void sessiond_stop(struct sessiond *sessiond);

#endif /* RECORD_DAEMON_LTTNG_SESSIOND_H */
