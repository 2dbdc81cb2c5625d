/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the efa:count_* events of one host, and gives a sink what each sample adds. */

#ifndef COUNTERS_READER_H
#define COUNTERS_READER_H

#include "model/counters/delta.h"

extern const struct event_source counter_source;

/* `binder` must have counter_source. `concurrent` hosts may be read at one time. */
void counters_read_host(const struct counter_reader *reader, struct binder *binder,
			size_t concurrent);

#endif /* COUNTERS_READER_H */
