/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How match events travel: by receiving endpoint, to the rank that reads that endpoint's host. */

#ifndef PIPELINE_MATCH_EXCHANGE_H
#define PIPELINE_MATCH_EXCHANGE_H

#include "model/pipeline/exchange.h"

/* The exchange's `arg` is the struct job. */
extern const struct exchange_class match_event_class;

#endif /* PIPELINE_MATCH_EXCHANGE_H */
