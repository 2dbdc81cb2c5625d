/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the doctor's findings. */

#ifndef COMMANDS_DOCTOR_H
#define COMMANDS_DOCTOR_H

#include "analysis/doctor/doctor.h"
#include "filter/filter.h"
#include "output/format/printer.h"

/* Binds the names in `filter` to the keys of a finding. */
bool diagnosis_bind(struct filter *filter, struct errmsg *errmsg);

/* `filter` may be NULL. `directory` is the trace, as the commands in the findings will name it. */
void doctor_print(const struct job *job, const struct diagnosis *diagnosis,
		  const struct filter *filter, const char *directory, enum format format);

/* Appends the command that shows the detail. `directory` must come from escape_directory(). */
void finding_command(struct finding *finding, const char *directory, struct buffer *out);

#endif /* COMMANDS_DOCTOR_H */
