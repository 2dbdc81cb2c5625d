/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Helpers for the columns that identify a group, of messages or of counted operations. */

#ifndef TABLES_GROUP_KEYS_H
#define TABLES_GROUP_KEYS_H

#include "analysis/groups.h"
#include "output/tables/cells.h"

/* A table of groups has a variant for each enum grouping. */
#define SIZE_VARIANTS (VARIANT(BY_SIZE) | VARIANT(BY_SIZE_AND_PROTOCOL))
#define PROCESS_VARIANTS (VARIANT(BY_RANK) | VARIANT(BY_PEER))
#define HOST_VARIANTS (VARIANT(BY_HOST) | VARIANT(BY_NIC))

/* The least length in the group whose largest is `largest`, which may be NO_SIZE. */
static inline struct ctf_value value_of_least_size(enum grouping by, uint64_t largest)
{
	return value_if(largest != NO_SIZE, value_unsigned(group_least_size(by, largest)));
}

/* Such as "<= 4 KiB", or "unknown" for NO_SIZE. */
struct ctf_value value_of_size_group(uint64_t largest, struct buffer *scratch);

#endif /* TABLES_GROUP_KEYS_H */
