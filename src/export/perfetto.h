/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Messages in the JSON trace format that Perfetto and chrome://tracing open. */

#ifndef EXPORT_PERFETTO_H
#define EXPORT_PERFETTO_H

#include "analysis/report.h"

/* Without a selection, the operations go in as well. */
bool perfetto_export(struct model *model, const struct selection *selection, const char *path,
		     uint64_t *messages, struct errmsg *errmsg);

#endif /* EXPORT_PERFETTO_H */
