/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrapper: runs one command of a job under its node's recorder. */

#ifndef RECORD_CLIENT_WRAPPER_H
#define RECORD_CLIENT_WRAPPER_H

#include "record/protocol/settings.h"

#define DEFAULT_OUTPUT "efa-trace.out"

struct record_options {
	struct record_settings settings;
	const char *output;
	bool strict;
	char **command;
};

/* Ends as the command did: with its exit status, or by its signal. */
int wrapper_run(const struct record_options *options);

#endif /* RECORD_CLIENT_WRAPPER_H */
