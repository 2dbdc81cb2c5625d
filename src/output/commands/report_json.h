/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a report as JSON. */

#ifndef COMMANDS_REPORT_JSON_H
#define COMMANDS_REPORT_JSON_H

#include "output/commands/report_summary.h"

void report_print_json(struct report_summary *summary);

#endif /* COMMANDS_REPORT_JSON_H */
