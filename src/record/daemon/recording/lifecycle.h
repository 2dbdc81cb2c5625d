/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The start and the end of a node's recording. The usual order of calls is recording_open(),
 * recording_start(), recording_close() and recording_clean_up().
 */

#ifndef RECORD_DAEMON_RECORDING_LIFECYCLE_H
#define RECORD_DAEMON_RECORDING_LIFECYCLE_H

#include "record/daemon/recording/recording.h"

/*
 * Registers the node, and starts the session daemon. The caller fills in `config`. If this fails,
 * nothing is left of the recording.
 */
bool recording_open(struct recording *recording, struct errmsg *errmsg);

/*
 * Starts the sessions and loads the emitter, after which this process has threads. If it fails,
 * call recording_abort().
 */
bool recording_start(struct recording *recording, struct errmsg *errmsg);

/* Removes everything of a recording that was opened, however far its start has come. */
void recording_abort(struct recording *recording);

/* Emits the user's options, and the clocks as they were at the start. */
void recording_emit_start(const struct recording *recording);

/* Emits the clocks as they are now. `moment` goes into efa:record_clock. */
void recording_emit_clocks(const struct recording *recording, const char *moment);

/* For the supervisor, after the worker was killed: forgets what was valid only in the worker. */
void recording_take_over(struct recording *recording);

/* Ends the sessions, leaves a readable trace, and publishes the node's result. */
void recording_close(struct recording *recording);

/* The last step, after recording_close() or recording_abort(). It can take half a second. */
void recording_clean_up(struct recording *recording);

#endif /* RECORD_DAEMON_RECORDING_LIFECYCLE_H */
