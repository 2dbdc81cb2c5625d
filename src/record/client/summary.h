/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The one line that ends a recording. */

#ifndef RECORD_CLIENT_SUMMARY_H
#define RECORD_CLIENT_SUMMARY_H

#include "record/protocol/recorder_config.h"

/* Speaks for all nodes, and only once the last of them has finished. */
void summary_print(const struct recorder_config *config, const char *command);

#endif /* RECORD_CLIENT_SUMMARY_H */
