/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the times between paired events: their distribution, their groups and the slowest. */

#ifndef COMMANDS_LATENCY_H
#define COMMANDS_LATENCY_H

#include "analysis/latency.h"
#include "output/format/printer.h"

struct latencies {
	const struct latency_query *query;
	const struct ctf_reading *reading;
	/* As the user gave them: the two events, and the field to group by or NULL. */
	const char *names[2], *by;
	enum format format;
};

/* CSV has one table: the pairs over a time, or else the groups, or else the total. */
void latency_print(struct latency *latency, const struct latencies *answer);

#endif /* COMMANDS_LATENCY_H */
