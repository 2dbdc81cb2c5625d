/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* In text, the rows of phases stand below their latency, and do not repeat its size or protocol. */

#include "config.h"

#include "output/tables/diff.h"

#include <math.h>

#include "output/tables/group_keys.h"

/* By enum verdict. */
static const char *const verdicts[] = { "within spread", "slower",    "faster",
					"too few",	 "only in A", "only in B" };

static struct ctf_value if_one_size(const struct diff_row *change, struct ctf_value value)
{
	return value_if(change->size != ALL_SIZES, value);
}

static const char *protocol_of(const struct change_row *row)
{
	if (row->diff->from_counters)
		return NULL;
	return row->change->protocol == ALL_PROTOCOLS ? "all" :
							protocol_names[row->change->protocol];
}

static struct ctf_value measure_of(const struct change_row *row, struct buffer *scratch)
{
	const struct diff_row *change = row->change;

	if (!row->diff->from_counters)
		return value_of_text(change->phase == PHASES ? "latency" :
							       phase_names[change->phase]);
	if (change->kind == OP_UNKNOWN)
		return value_of_text("completion");
	return value_printf(scratch, "%s_completion", counted_kind_name(change->kind));
}

static struct ctf_value rounded_percent(const struct diff_row *change)
{
	double percent = diff_row_percent(change);

	return value_if(!isnan(percent), value_of_real(round(10 * percent) / 10));
}

static struct ctf_value percent_text(const struct diff_row *change, struct buffer *scratch)
{
	double percent = diff_row_percent(change);

	return value_if(!isnan(percent), value_printf(scratch, "%+.0f%%", percent));
}

static struct ctf_value size_text(const struct diff_row *change, struct buffer *scratch)
{
	if (change->phase != PHASES)
		return value_of_text("");
	return change->size == ALL_SIZES ? value_of_text("all") :
					   value_of_size_group(change->size, scratch);
}

static struct ctf_value least_size(const struct diff_row *change)
{
	return if_one_size(change, value_of_least_size(BY_SIZE_AND_PROTOCOL, change->size));
}

/* clang-format off */
#define CHANGE_COLUMNS(COLUMN) \
	COLUMN(min_bytes, INTEGER, least_size(row->change), \
	       "The least length that belongs in the group, in bytes, or NULL for all lengths or " \
	       "an unknown length.") \
	COLUMN(max_bytes, INTEGER, if_one_size(row->change, value_of_size(row->change->size)), \
	       "The greatest length that belongs in the group, in bytes, or NULL for all lengths " \
	       "or an unknown length.") \
	COLUMN(protocol, TEXT, value_of_text(protocol_of(row)), \
	       "The protocol, or `all`, or NULL for an unknown protocol and for counters.") \
	COLUMN(measure, TEXT, measure_of(row, scratch), \
	       "What is compared: `latency` or a phase, or for counters `send_completion`, " \
	       "`recv_completion` and so on.", \
	       .heading = "median of") \
	COLUMN(a_count, INTEGER, value_unsigned(row->change->counts[0]), \
	       "The number of messages, or of timed operations, in A.", \
	       .heading = "count A") \
	COLUMN(b_count, INTEGER, value_unsigned(row->change->counts[1]), \
	       "The number of messages, or of timed operations, in B.", \
	       .heading = "count B") \
	COLUMN(a_p50_ns, DURATION, value_of_time(row->change->medians[0]), \
	       "The median in A, in ns, or NULL if its count is 0.", \
	       .heading = "A") \
	COLUMN(b_p50_ns, DURATION, value_of_time(row->change->medians[1]), \
	       "The median in B, in ns, or NULL if its count is 0.", \
	       .heading = "B") \
	COLUMN(change_percent, REAL, rounded_percent(row->change), \
	       "How much the median rose from A to B, in percent, or NULL if a run has none or it " \
	       "rose from 0.") \
	COLUMN(spread_ns, DURATION, value_of_time(row->change->spread), \
	       "The steadier run's interquartile range plus the uncertainty of both medians, in " \
	       "ns, or NULL if a count is below 10.") \
	COLUMN(verdict, TEXT, value_of_text(verdicts[row->change->verdict]), \
	       "`slower`, `faster`, `within spread`, `too few`, `only in A` or `only in B`.") \
	COLUMN(regression, INTEGER, value_signed(row->change->regresses), \
	       "1 if the row is slower by more than `--fail-over` allows, and else 0.")

#define CHANGE_TEXT_COLUMNS(COLUMN) \
	COLUMN(size, TEXT, size_text(row->change, scratch), \
	       "The range of lengths.") \
	COLUMN(protocol_text, TEXT, \
	       value_of_text(row->change->phase == PHASES ? protocol_of(row) : ""), \
	       "The protocol.", \
	       .heading = "protocol") \
	COLUMN(change, DECIMAL, percent_text(row->change, scratch), \
	       "How much the median rose.")

DEFINE_TABLE(changes_table, struct change_row, CHANGE_COLUMNS, CHANGE_TEXT_COLUMNS,
	     .name = "diff.changes",
	     .description = "One row for each median that `diff` compares between the runs A "
			    "and B. It is the CSV of `diff`.",
	     .text_layout = "size protocol_text measure a_count b_count a_p50_ns b_p50_ns "
			    "change spread_ns verdict");
/* clang-format on */
