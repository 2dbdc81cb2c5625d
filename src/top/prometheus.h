/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sample in the text format of Prometheus, as node_exporter's text-file collector reads it. */

#ifndef TOP_PROMETHEUS_H
#define TOP_PROMETHEUS_H

#include "top/sample.h"

/* With `path` NULL, to stdout. A file is replaced in one step, so no reader sees half of it. */
bool prometheus_write(const struct job_sample *sample, const struct trace_dir *directory,
		      const char *path, struct errmsg *errmsg);

#endif /* TOP_PROMETHEUS_H */
