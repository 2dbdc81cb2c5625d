/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes messages in the JSON trace format that Perfetto and chrome://tracing open. */

#ifndef EXPORT_PERFETTO_H
#define EXPORT_PERFETTO_H

#include "analysis/selection.h"
#include "model/pipeline/model.h"

/*
 * If the selection keeps all messages, the operations are written too. Sets `*messages` to the
 * number of messages.
 */
bool perfetto_export(struct model *model, const struct selection *selection, const char *path,
		     uint64_t *messages, struct errmsg *errmsg);

#endif /* EXPORT_PERFETTO_H */
