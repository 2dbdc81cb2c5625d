/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a trace's hosts, span, losses and counts of events. */

#ifndef OUTPUT_INVENTORY_H
#define OUTPUT_INVENTORY_H

#include "analysis/census.h"
#include "analysis/omissions.h"
#include "output/table.h"

/* CSV has only the counts by name. */
void inventory_print(const struct census *census, const struct ctf_reading *reading,
		     const struct omissions *omissions, enum format format);

#endif /* OUTPUT_INVENTORY_H */
