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

/* Such as "send of 64 B to rank 1, tag 0x2A", and how it failed. */
void op_in_words(const struct job *job, const struct op *op, struct buffer *out);

/* Such as "0x2A (MPI 42)". */
struct tag_text {
	char text[48];
};
struct tag_text tag_text(uint64_t tag, bool has_mpi_tag);

#endif /* OUTPUT_BREAKDOWN_H */
