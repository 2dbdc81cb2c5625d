/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The LTTng session daemon that a node records with.
 *
 * A user who runs one keeps it, and with it the view of the job from their own sessions.
 * Otherwise the recorder starts one that lives in /dev/shm, since the home directory may be
 * shared with other nodes. Root's would be the system's, whatever LTTNG_HOME says. From
 * LTTng 2.14, LTTNG_RUNDIR moves it. Under 2.13 it gets a mount namespace; where that is
 * forbidden, all of root's jobs share the system's.
 */

#ifndef RECORD_DAEMON_LTTNG_SESSIOND_H
#define RECORD_DAEMON_LTTNG_SESSIOND_H

#include <sys/types.h>

#include "record/shm/runtime_dir.h"

struct sessiond {
	/* LTTNG_HOME of a daemon of our own, or "". */
	char lttng_home[RUNTIME_DIR_PATH_SIZE];
	/* A pidfd for that daemon, or -1. */
	int pidfd;
	/* Of any daemon that we started, or 0. Its consumer is in the same process group. */
	pid_t pid, process_group;
	/* A shared lock on the system's daemon, or -1. */
	int lock_fd;
};

/*
 * The caller is alone in the first process group of its session, and does not lead that.
 * A daemon of our own ends with the caller. Stop it even if this fails.
 */
bool sessiond_start(struct sessiond *sessiond, const struct runtime_dir *runtime_dir,
		    struct errmsg *errmsg);

/* After a call has failed: if the daemon is the cause, says what to do about that. */
void sessiond_explain_failure(const struct sessiond *sessiond, struct errmsg *errmsg);

/*
 * liblttng-ctl waits for ever for a daemon that hangs, as one does whose consumer cannot reach it.
 * Between these two calls, one that we started is killed after a while, which fails the call.
 * The second returns false if it was.
 */
void sessiond_arm_timeout(const struct sessiond *sessiond);
bool sessiond_disarm_timeout(const struct sessiond *sessiond, struct errmsg *errmsg);

/* A child of the starter may call this. */
void sessiond_stop(struct sessiond *sessiond);

#endif /* RECORD_DAEMON_LTTNG_SESSIOND_H */
