/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The summary line, which `efa-trace record` prints on stderr when the job has ended. */

#ifndef RECORD_CLIENT_SUMMARY_H
#define RECORD_CLIENT_SUMMARY_H

#include "record/protocol/recorder_config.h"

/* Prints one line for the whole job. Does nothing while any node is still recording. */
void summary_print(const struct recorder_config *config, const char *command);

#endif /* RECORD_CLIENT_SUMMARY_H */
