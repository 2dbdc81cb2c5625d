/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The worker's main loop, which drives every part of the recorder while the job runs. */

#ifndef RECORD_DAEMON_EVENT_LOOP_H
#define RECORD_DAEMON_EVENT_LOOP_H

#include "record/daemon/clients.h"
#include "record/daemon/recording/recording.h"

/* Serves the job until the node's last wrapper is gone, and then closes the recording. */
void event_loop_run(struct recording *recording, struct client_list *clients);

#endif /* RECORD_DAEMON_EVENT_LOOP_H */
