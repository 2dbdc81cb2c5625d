/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text names a process in one column. */

#include "config.h"

#include "output/tables/bandwidth.h"

#include "output/tables/group_keys.h"

static struct ctf_value value_of_rate(uint64_t bytes, int64_t ns)
{
	double rate = bandwidth_rate(bytes, ns);

	return value_if(rate >= 0, value_unsigned((uint64_t)MIN(rate, (double)TIME_MAX)));
}

static int64_t span_of(const struct bandwidth_row *row)
{
	return row->span.end - row->span.begin;
}

/* clang-format off */
#define BANDWIDTH_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, endpoint_rank(row->data->endpoint), \
	       "With `--by rank` or `peer`: the rank that made the calls, or NULL if it has none.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(host, TEXT, endpoint_host(row->data->endpoint), \
	       "The name of the caller's host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, endpoint_pid(row->data->endpoint), \
	       "With `--by rank` or `peer`: the caller's process ID, or NULL if it is not known.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(peer_rank, INTEGER, endpoint_rank(row->data->peer), \
	       "With `--by peer`: the peer's rank, or NULL if it is not known.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(peer_pid, INTEGER, endpoint_pid(row->data->peer), \
	       "With `--by peer`: the peer's process ID, or NULL if it is not known.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(nic, TEXT, endpoint_nic(row->data->endpoint), \
	       "With `--by nic`: the name of the caller's NIC, or NULL if it is not known.", \
	       .variants = VARIANT(BY_NIC)) \
	COLUMN(ops, INTEGER, value_unsigned(row->data->ops), \
	       "The number of sends, reads and writes that moved data.") \
	COLUMN(bytes, SIZE, value_unsigned(row->data->bytes), \
	       "Their data, in bytes.") \
	COLUMN(read_bytes, SIZE, value_unsigned(row->data->read_bytes), \
	       "The part of that which was read.") \
	COLUMN(write_bytes, SIZE, value_unsigned(row->data->write_bytes), \
	       "The part of that which was written.") \
	COLUMN(span_ns, DURATION, value_signed(span_of(row->data)), \
	       "The time from the first call to the last completion, in ns.") \
	COLUMN(bytes_per_s, SIZE, value_of_rate(row->data->bytes, span_of(row->data)), \
	       "`bytes` divided by that time, or NULL if the time is 0.", \
	       .heading = "bytes/s") \
	COLUMN(busy_ns, DURATION, value_of_time(row->data->busy_ns), \
	       "The time in which any of the operations was pending, in ns, or NULL from counters.") \
	COLUMN(busy_bytes_per_s, SIZE, value_of_rate(row->data->bytes, row->data->busy_ns), \
	       "`bytes` divided by that time, or NULL if the time is 0 or not known.", \
	       .heading = "bytes/s while busy")

#define BANDWIDTH_TEXT_COLUMNS(COLUMN) \
	COLUMN(caller, TEXT, endpoint_process(row->job, row->data->endpoint, scratch), \
	       "The process that made the calls.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(peer, TEXT, endpoint_process(row->job, row->data->peer, scratch), \
	       "Its peer.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(host_text, TEXT, endpoint_host(row->data->endpoint), \
	       "The caller's host, where no column names the caller.", \
	       .heading = "host", .variants = HOST_VARIANTS)

DEFINE_TABLE(bandwidth_table, struct bandwidth_table_row, BANDWIDTH_COLUMNS, BANDWIDTH_TEXT_COLUMNS,
	     .name = "report.bandwidth",
	     .description = "With `--by rank`, `peer`, `host` or `nic`: one row for each that moved "
			    "data. Control traffic is left out, and a read counts for its caller.",
	     .text_layout = "caller peer host_text nic bytes span_ns bytes_per_s busy_ns "
			    "busy_bytes_per_s");
/* clang-format on */
