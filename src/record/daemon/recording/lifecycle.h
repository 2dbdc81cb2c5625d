/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The start and the end of a node's recording. */

#ifndef RECORD_DAEMON_RECORDING_LIFECYCLE_H
#define RECORD_DAEMON_RECORDING_LIFECYCLE_H

#include "record/daemon/recording/recording.h"

/* The caller fills in `order`. If this fails, nothing is left of the recording. */
bool recording_open(struct recording *recording, struct errmsg *errmsg);

/* Starts the sessions; if that fails, abandon it. Afterwards, this process has threads. */
bool recording_start(struct recording *recording, struct errmsg *errmsg);

/* Leaves nothing of a recording that was opened, however far its start has come. */
void recording_abort(struct recording *recording);

/* Notes the user's choices, and the clocks as they were at the start. */
void recording_emit_start(const struct recording *recording);
void recording_emit_clocks(const struct recording *recording, const char *moment);

/* For the warden of a keeper that was killed. */
void recording_take_over(struct recording *recording);

/* Ends the session, leaves a readable trace, and publishes the node's outcome. */
void recording_close(struct recording *recording);

/* The last step, after recording_close() or recording_abort(). It can take half a second. */
void recording_clean_up(struct recording *recording);

#endif /* RECORD_DAEMON_RECORDING_LIFECYCLE_H */
