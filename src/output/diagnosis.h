/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the doctor's findings. */

#ifndef OUTPUT_DIAGNOSIS_H
#define OUTPUT_DIAGNOSIS_H

#include "analysis/doctor/doctor.h"
#include "filter/filter.h"
#include "output/table.h"

/* Makes `filter` one over a finding's keys. */
bool diagnosis_bind(struct filter *filter, struct errmsg *errmsg);

/* `filter` may be NULL. The commands that show the detail name `directory`. */
void diagnosis_print(const struct job *job, const struct diagnosis *diagnosis,
		     const struct filter *filter, const char *directory, enum format format);

/* `directory` is from escape_directory(). */
void finding_command(struct finding *finding, const char *directory, struct buffer *out);

#endif /* OUTPUT_DIAGNOSIS_H */
