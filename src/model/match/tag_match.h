/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Matches a receive by libfabric's rules of order. The queues that it searches must be in sync. */

#ifndef MATCH_TAG_MATCH_H
#define MATCH_TAG_MATCH_H

#include "model/match/search.h"

/* Returns false if the receive must be deferred. */
bool tag_match(const struct recv_search *search);

#endif /* MATCH_TAG_MATCH_H */
