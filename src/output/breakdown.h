/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Groups of messages as a table. */

#ifndef OUTPUT_BREAKDOWN_H
#define OUTPUT_BREAKDOWN_H

#include "analysis/groups.h"
#include "output/records.h"

/* For people, over `limit` groups are cut to those with the slowest median. */
void breakdown_print(const struct job *job, struct groups *groups, enum format format,
		     size_t limit);

/* Such as "<= 4 KiB". */
struct size_class_text {
	char text[24];
};
struct size_class_text size_class_text(uint64_t largest);

#endif /* OUTPUT_BREAKDOWN_H */
