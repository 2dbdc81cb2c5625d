/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The recorder's life while the job runs. */

#ifndef RECORDER_KEEPER_H
#define RECORDER_KEEPER_H

#include "recorder/clients.h"
#include "recorder/recording.h"

/* Serves the job until the node's last wrapper is gone, and then closes the recording. */
void keeper_run(struct recording *recording, struct clients *clients);

#endif /* RECORDER_KEEPER_H */
