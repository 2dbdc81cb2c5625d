/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts findings for output: the worst first, and causes before their symptoms. */

#ifndef DOCTOR_RULES_ORDERING_H
#define DOCTOR_RULES_ORDERING_H

#include "analysis/doctor/rules/finding.h"

void findings_sort(struct finding **findings, size_t count);

#endif /* DOCTOR_RULES_ORDERING_H */
