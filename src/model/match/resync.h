/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Matches a receive after events were lost, and brings its tag queue back in sync if it can. */

#ifndef MATCH_RESYNC_H
#define MATCH_RESYNC_H

#include "model/match/search.h"

/* Returns false if the receive must be deferred. */
bool resync_match(const struct recv_search *search);

#endif /* MATCH_RESYNC_H */
