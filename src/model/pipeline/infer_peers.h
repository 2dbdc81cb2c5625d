/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The pass that finds the peers in a trace that has only libfabric's own tracepoints. */

#ifndef PIPELINE_INFER_PEERS_H
#define PIPELINE_INFER_PEERS_H

#include "model/pipeline/state.h"

/* Collective. It binds each fi_addr_t that it can identify to an endpoint. */
void infer_peers(struct model *model);

#endif /* PIPELINE_INFER_PEERS_H */
