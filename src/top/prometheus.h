/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes a sample in the text format of Prometheus, for node_exporter's text-file collector. */

#ifndef TOP_PROMETHEUS_H
#define TOP_PROMETHEUS_H

#include "top/sample.h"

/* Writes to stdout if `path` is NULL. A file is replaced atomically. */
bool prometheus_write(const struct job_sample *sample, const struct trace_dir *directory,
		      const char *path, struct errmsg *errmsg);

#endif /* TOP_PROMETHEUS_H */
