/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a report as text, on one screen. */

#ifndef COMMANDS_REPORT_TEXT_H
#define COMMANDS_REPORT_TEXT_H

#include "output/commands/report_summary.h"

void report_print_text(struct report_summary *summary);

#endif /* COMMANDS_REPORT_TEXT_H */
