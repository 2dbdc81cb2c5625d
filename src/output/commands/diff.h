/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints what changed between two runs. */

#ifndef COMMANDS_DIFF_H
#define COMMANDS_DIFF_H

#include "analysis/diff.h"
#include "output/format/printer.h"

/* With CSV, the remarks on each run go to stderr. */
void diff_print(const struct diff *diff, const struct job *const jobs[2], enum format format);

#endif /* COMMANDS_DIFF_H */
