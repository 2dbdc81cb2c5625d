/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A row is of a local process, of another node, or, only in text, of the sum of all. */

#include "config.h"

#include "top/columns.h"

#include <math.h>

#include "output/tables/cells.h"
#include "top/rates.h"

static const struct stats_source *source_of(const struct rate *rate)
{
	static const struct stats_source no_source;

	return rate->source ?: &no_source;
}

static struct ctf_value if_local(const struct rate *rate, struct ctf_value value)
{
	return value_if(rate->source && !rate->source->previous, value);
}

static struct ctf_value printable(const char *text, struct buffer *scratch)
{
	put_printable(text, scratch);
	return value_of_buffer(scratch);
}

static struct ctf_value time_since_poll(const struct rate *rate)
{
	uint64_t ns = source_time_since_poll(source_of(rate));

	return value_if(ns, value_signed(ns));
}

static struct ctf_value nic_name(const struct rate *rate, struct buffer *scratch)
{
	const char *nic = source_of(rate)->stats.nic;

	return if_local(rate, value_if(*nic, printable(nic, scratch)));
}

static struct ctf_value rank_or_node(const struct rate *rate, struct buffer *scratch)
{
	if (!rate->source)
		return value_of_text("all");
	return rate->source->previous ? printable(rate->source->node, scratch) :
					value_of_number(rate->source->stats.rank);
}

/* clang-format off */
#define TOP_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, value_of_number(source_of(row)->stats.rank), \
	       "The rank of the process, or NULL if it has none and for another node.") \
	COLUMN(pid, INTEGER, if_local(row, value_signed(source_of(row)->stats.pid)), \
	       "The ID of the process, or NULL for another node.") \
	COLUMN(nic, TEXT, nic_name(row, scratch), \
	       "The name of the NIC, or NULL for another node and with `--by rank` or `kind`.") \
	COLUMN(kind, TEXT, value_of_text(row->kind == ALL_KINDS ? NULL : kind_names[row->kind]), \
	       "`send`, `recv`, `read`, `write`, `atomic`, `remote_write` or `unknown`, or " \
	       "NULL with `--by rank`.") \
	COLUMN(ops_per_s, INTEGER, value_unsigned(llround(row->ops_per_s)), \
	       "Operations per second since the update before.", \
	       .heading = "ops/s") \
	COLUMN(bytes_per_s, SIZE, value_unsigned(llround(row->bytes_per_s)), \
	       "Bytes per second since the update before.", \
	       .heading = "bytes/s") \
	COLUMN(p50_ns, DURATION, value_if(row->latency_count, value_signed(row->p50)), \
	       "The median time from call to completion since the update before, in ns, or NULL if " \
	       "no operation was timed. With `--by rank`, receives are left out.") \
	COLUMN(p99_ns, DURATION, value_if(row->latency_count, value_signed(row->p99)), \
	       "The 99th percentile of that time, in ns, or NULL if no operation was timed.") \
	COLUMN(pending, INTEGER, value_unsigned(row->pending), \
	       "How many operations await their completion now, without standing buffers.") \
	COLUMN(oldest_ns, DURATION, value_if(row->pending, value_signed(row->oldest_pending_age)), \
	       "The age of the oldest pending operation, in ns, or NULL if none is pending.") \
	COLUMN(again_percent, INTEGER, value_unsigned(llround(100 * row->eagain_share)), \
	       "The share of the time that went to calls returning `-FI_EAGAIN`, in percent.", \
	       .heading = "again%") \
	COLUMN(unpolled_ns, DURATION, time_since_poll(row), \
	       "How long the process has read no CQ or completion counter, in ns, or NULL while it " \
	       "does.") \
	COLUMN(errors, INTEGER, value_unsigned(row->errors), \
	       "The number of errors since the job started.") \
	COLUMN(status, INTEGER, value_if(row->has_error, value_signed(row->error_status)), \
	       "The error number of the latest error, or NULL if there was none.") \
	COLUMN(vendor, INTEGER, value_if(row->has_error, value_signed(row->error_vendor)), \
	       "The `prov_errno` of the latest error, or NULL if there was none.") \
	COLUMN(count, INTEGER, value_unsigned(row->count), \
	       "The number of operations since the job started.") \
	COLUMN(bytes, SIZE, value_unsigned(row->bytes), \
	       "The sum of their lengths, in bytes.") \
	COLUMN(command, TEXT, printable(source_of(row)->stats.command, scratch), \
	       "The name of the program.") \
	COLUMN(node, TEXT, printable(source_of(row)->node, scratch), \
	       "The name of the node.") \
	COLUMN(age_ns, DURATION, value_unsigned(source_of(row)->age), \
	       "For another node, how old its figures are, in ns, and else 0.") \
	COLUMN(idle_ns, DURATION, \
	       value_if(row->source && row->idle != NO_COMPLETION, value_signed(row->idle)), \
	       "The time since the process read a successful completion of any kind, in ns, or " \
	       "NULL if it has read none. With `--by nic`, only that NIC counts. For another node, " \
	       "the longest such time of its processes.") \
	COLUMN(standing, INTEGER, value_unsigned(row->standing), \
	       "How many posted receives are standing buffers: untagged receives from any source, " \
	       "in a process that has 16 or more of them.") \
	COLUMN(out_bytes_per_s, SIZE, value_unsigned(llround(row->out_bytes_per_s)), \
	       "The part of `bytes_per_s` that is of sends, writes and atomics.", \
	       .heading = "out/s") \
	COLUMN(in_bytes_per_s, SIZE, value_unsigned(llround(row->in_bytes_per_s)), \
	       "The part that is of receives, reads, and peers' writes with immediate data.", \
	       .heading = "in/s")

#define TOP_TEXT_COLUMNS(COLUMN) \
	COLUMN(rank_or_node, ANY, rank_or_node(row, scratch), \
	       "The rank, the other node, or `all`.", \
	       .heading = "rank")

DEFINE_TABLE(top_table, struct rate, TOP_COLUMNS, TOP_TEXT_COLUMNS,
	     .name = "top",
	     .description = "One row for each kind of operation of each local process and NIC, "
			    "and of each other node. `--by kind` sums a process's NICs, and "
			    "`--by rank` the kinds too.");
/* clang-format on */

#define STATE_COLUMNS \
	"p50_ns p99_ns pending oldest_ns standing idle_ns unpolled_ns again_percent errors"

const char *const top_text_layouts[ROWS_BY_COUNT] = {
	[ROWS_BY_RANK] = "rank_or_node pid out_bytes_per_s in_bytes_per_s " STATE_COLUMNS,
	[ROWS_BY_KIND] = "rank_or_node pid kind ops_per_s bytes_per_s " STATE_COLUMNS,
	[ROWS_BY_NIC] = "rank_or_node pid nic kind ops_per_s bytes_per_s " STATE_COLUMNS,
};
