/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Messages on stdout: many in a table, or one with each of its steps. */

#ifndef OUTPUT_LISTING_H
#define OUTPUT_LISTING_H

#include "analysis/journey.h"
#include "output/table.h"

void listing_print(const struct job *job, const struct message *messages, size_t count,
		   enum format format);
void listing_print_journey(const struct journey *journey, enum format format);

#endif /* OUTPUT_LISTING_H */
