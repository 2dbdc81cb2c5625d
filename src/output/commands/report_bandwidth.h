/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The part of a report that is about transfers and bandwidth. */

#ifndef COMMANDS_REPORT_BANDWIDTH_H
#define COMMANDS_REPORT_BANDWIDTH_H

#include "analysis/bandwidth.h"
#include "output/format/printer.h"

/* Whether the messages do not tell what the job moved, so that text needs the lines below. */
bool report_needs_transfers(const struct bandwidth *bandwidth);

/* Each appends one line's text, or nothing if the trace does not show it. */
void report_put_transfers(const struct bandwidth *bandwidth, struct buffer *line);
void report_put_startup(const struct bandwidth *bandwidth, struct buffer *line);
void report_put_rank_rates(const struct bandwidth *bandwidth, struct buffer *line);
void report_put_nic_rates(const struct bandwidth *bandwidth, struct buffer *line);

/* Prints the rows of `bandwidth->by`. Text shows at most the `limit` slowest. */
void report_print_bandwidth(const struct bandwidth *bandwidth, enum format format, size_t limit,
			    struct json *parent);

#endif /* COMMANDS_REPORT_BANDWIDTH_H */
