/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the doctor's findings. */

#ifndef COMMANDS_DOCTOR_H
#define COMMANDS_DOCTOR_H

#include "output/format/printer.h"
#include "output/tables/findings.h"

/* `filter` may be NULL. `directory` is the trace, as the commands in the findings will name it. */
void doctor_print(const struct job *job, const struct diagnosis *diagnosis,
		  const struct filter *filter, const char *directory, enum format format);

#endif /* COMMANDS_DOCTOR_H */
