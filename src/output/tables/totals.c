/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* In CSV and JSON, each time is named completion_*, so that it cannot pass for a latency. */

#include "config.h"

#include "output/tables/totals.h"

#include "output/tables/durations.h"
#include "output/tables/group_keys.h"

/* A sample's extremes are those since the run began, so they do not apply to a later range. */
static struct ctf_value value_of_extreme(const struct total_row *row, int64_t ns)
{
	return value_if(row->total->times.count && !row->totals->lacks_start, value_signed(ns));
}

/* clang-format off */
#define TOTAL_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, endpoint_rank(row->total->endpoint), \
	       "With `--by rank` or `peer`: the rank that counted the operations, or NULL if it is " \
	       "not known.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(host, TEXT, endpoint_host(row->total->endpoint), \
	       "With `--by rank`, `peer`, `host` or `nic`: the name of the host that counted the " \
	       "operations, or NULL if it is not known.", \
	       .variants = PROCESS_VARIANTS | HOST_VARIANTS) \
	COLUMN(pid, INTEGER, endpoint_pid(row->total->endpoint), \
	       "With `--by rank` or `peer`: the ID of the process that counted the operations, or " \
	       "NULL if it is not known.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(peer_rank, INTEGER, endpoint_rank(row->total->peer), \
	       "With `--by peer`: the peer's rank, or NULL if it is not known.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(peer_host, TEXT, endpoint_host(row->total->peer), \
	       "With `--by peer`: the name of the peer's host, or NULL if it is not known.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(peer_pid, INTEGER, endpoint_pid(row->total->peer), \
	       "With `--by peer`: the peer's process ID, or NULL if it is not known.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(nic, TEXT, endpoint_nic(row->total->endpoint), \
	       "With `--by nic`: the name of the NIC, or NULL if it is not known.", \
	       .variants = VARIANT(BY_NIC)) \
	COLUMN(kind, TEXT, value_of_name(counted_kind_name(row->total->kind)), \
	       "`send`, `recv`, `read`, `write`, `atomic`, `remote_write` or `unknown`.") \
	COLUMN(min_bytes, INTEGER, value_of_least_size(row->by, row->total->size), \
	       "By default and with `--by size`: the least length that belongs in the group, in " \
	       "bytes, or NULL for operations of unknown length.", \
	       .variants = SIZE_VARIANTS) \
	COLUMN(max_bytes, INTEGER, value_of_size(row->total->size), \
	       "By default and with `--by size`: the greatest length that belongs in the group, in " \
	       "bytes, or NULL for operations of unknown length.", \
	       .variants = SIZE_VARIANTS) \
	COLUMN(count, INTEGER, value_unsigned(row->total->count), \
	       "The number of operations.") \
	COLUMN(bytes, SIZE, value_if(!row->total->unsized, value_unsigned(row->total->bytes)), \
	       "The sum of their lengths, in bytes, or NULL if a CQ's format has no length.") \
	COLUMN(errors, INTEGER, value_unsigned(row->total->errors), \
	       "With `--by peer`: the number of operations that failed.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(timed, INTEGER, value_unsigned(row->total->times.count), \
	       "How many of the operations have a time from call to completion, which an inject " \
	       "has not.") \
	COLUMN(completion_min_ns, DURATION, value_of_extreme(row, row->total->times.min), \
	       "The least time from call to completion, in ns, or NULL if no operation is timed or " \
	       "`--begin` is given.") \
	COLUMN(completion_mean_ns, DURATION, value_of_mean(&row->total->times), \
	       "The mean time from call to completion, in ns, or NULL if no operation is timed.", \
	       .heading = "mean") \
	COLUMN(completion_p50_ns, DURATION, value_of_percentile(&row->total->times, 50), \
	       "The median time from call to completion, in ns, within 6.25%, or 50% by peer, or " \
	       "NULL if no operation is timed.", \
	       .heading = "p50") \
	COLUMN(completion_p90_ns, DURATION, value_of_percentile(&row->total->times, 90), \
	       "The 90th percentile of the time from call to completion, in ns, within 6.25%, or " \
	       "50% by peer, or NULL if no operation is timed.") \
	COLUMN(completion_p99_ns, DURATION, value_of_percentile(&row->total->times, 99), \
	       "The 99th percentile of the time from call to completion, in ns, within 6.25%, or " \
	       "50% by peer, or NULL if no operation is timed.", \
	       .heading = "p99") \
	COLUMN(completion_p999_ns, DURATION, value_of_percentile(&row->total->times, 99.9), \
	       "The 99.9th percentile of the time from call to completion, in ns, within 6.25%, or " \
	       "50% by peer, or NULL if no operation is timed.") \
	COLUMN(completion_max_ns, DURATION, value_of_extreme(row, row->total->times.max), \
	       "The greatest time from call to completion, in ns, or NULL if no operation is timed " \
	       "or `--begin` is given.", \
	       .heading = "max") \
	COLUMN(completion_sum_ns, DURATION, \
	       value_if(row->total->times.count, value_of_sum(&row->total->times)), \
	       "The total time from call to completion, in ns, or NULL if no operation is timed.")

#define TOTAL_TEXT_COLUMNS(COLUMN) \
	COLUMN(process, TEXT, endpoint_process(row->totals->job, row->total->endpoint, scratch), \
	       "The process that counted the operations.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(peer, TEXT, endpoint_process(row->totals->job, row->total->peer, scratch), \
	       "The peer.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(host_text, TEXT, endpoint_host(row->total->endpoint), \
	       "The host, where no column names the process.", \
	       .heading = "host", .variants = HOST_VARIANTS) \
	COLUMN(size, TEXT, value_of_size_group(row->total->size, scratch), \
	       "The range of lengths.", \
	       .variants = SIZE_VARIANTS)

DEFINE_TABLE(totals_table, struct total_row, TOTAL_COLUMNS, TOTAL_TEXT_COLUMNS,
	     .name = "report.totals.groups",
	     .description = "One row for each kind of operation and group, from counters. It is "
			    "the CSV of `report` for a trace that has only counters. "
			    "`slowest_peers` has the columns of `--by peer`.",
	     .text_layout = "process peer host_text nic kind size count bytes errors timed "
			    "completion_mean_ns completion_p50_ns completion_p99_ns "
			    "completion_max_ns");
/* clang-format on */
