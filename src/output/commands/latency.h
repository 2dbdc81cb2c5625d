/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the times between paired events: their distribution, their groups and the slowest. */

#ifndef COMMANDS_LATENCY_H
#define COMMANDS_LATENCY_H

#include "analysis/latency_types.h"
#include "output/format/printer.h"

/* What was asked for. */
struct latency_request {
	const struct latency_query *query;
	const struct ctf_reading *reading;
	/* The values of --from and --to. */
	const char *names[2];
	/* The value of --by, or NULL. */
	const char *by;
	enum format format;
};

/*
 * CSV has one table: the slow pairs with --over, or else the groups with --by, or else the total.
 */
void latency_print(struct latency *latency, const struct latency_request *request);

#endif /* COMMANDS_LATENCY_H */
