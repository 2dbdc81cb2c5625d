/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a trace's hosts, span, losses and counts of events. */

#ifndef COMMANDS_INFO_H
#define COMMANDS_INFO_H

#include "analysis/event_counts.h"
#include "model/topology/omissions.h"
#include "output/format/printer.h"

/* CSV has only the counts by event name. */
void info_print(const struct event_counts *counts, const struct ctf_reading *reading,
		const struct omissions *omissions, enum format format);

#endif /* COMMANDS_INFO_H */
