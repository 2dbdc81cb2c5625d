/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a trace's events, one on each line. */

#ifndef COMMANDS_DUMP_H
#define COMMANDS_DUMP_H

#include "filter/filter.h"
#include "output/format/printer.h"

/* JSON is an object on each line, with no array around them. `filter` may be NULL. */
void dump_print(struct ctf_reading *reading, const struct filter *filter, enum format format);

#endif /* COMMANDS_DUMP_H */
