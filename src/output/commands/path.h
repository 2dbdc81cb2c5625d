/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints what `path` finds: the events of one message, or the steps of all. */

#ifndef COMMANDS_PATH_H
#define COMMANDS_PATH_H

#include "analysis/path_steps.h"
#include "output/format/printer.h"

/* Prints a row for each event, with the time since the event before and since the first. */
struct path_printer *path_printer_open(const struct ctf_trace *trace, enum format format);
void path_printer_add(struct path_printer *printer, const struct ctf_event *event);
void path_printer_close(struct path_printer *printer);

void path_print_steps(const struct path_steps *steps, enum format format);

#endif /* COMMANDS_PATH_H */
