/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lists of ranks, such as 0,4,16-31. */

#ifndef RECORD_PROTOCOL_RANK_LIST_H
#define RECORD_PROTOCOL_RANK_LIST_H

#include <stdbool.h>

bool rank_list_is_valid(const char *list);

/* An empty list matches every process, even one with no rank. */
bool rank_list_has(const char *list, int rank);

#endif /* RECORD_PROTOCOL_RANK_LIST_H */
