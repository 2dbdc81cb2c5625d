/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each time is between the moments that two events describe: see analysis/event_time.h. */

#include "config.h"

#include "output/tables/latency.h"

#include "output/tables/durations.h"

/* clang-format off */
#define LATENCY_TOTAL_COLUMNS(COLUMN) \
	COLUMN(count, INTEGER, value_unsigned(row->latency->all.count), \
	       "The number of pairs.") \
	DURATION_COLUMNS(COLUMN, &row->latency->all, "time", ", or NULL if there is no pair.") \
	COLUMN(unmatched_from, INTEGER, value_unsigned(row->latency->unmatched[FROM]), \
	       "How many events of `--from` are in no pair.") \
	COLUMN(unmatched_to, INTEGER, value_unsigned(row->latency->unmatched[TO]), \
	       "How many events of `--to` are in no pair.") \
	COLUMN(lost_events, INTEGER, value_unsigned(row->reading->lost_events), \
	       "How many events the tracer discarded.") \
	COLUMN(lost_ctf_packets, INTEGER, value_unsigned(row->reading->lost_packets), \
	       "How many CTF packets are missing, each with an unknown number of events.")

DEFINE_TABLE(latency_total_table, struct latency_total_row, LATENCY_TOTAL_COLUMNS, NO_COLUMNS,
	     .name = "latency",
	     .description = "One row for all pairs of events. It is the CSV of `latency` "
			    "without `--by` and `--over`, and the first keys of its JSON.",
	     .text_layout = "count min_ns mean_ns p50_ns p90_ns p99_ns p999_ns max_ns sum_ns");
/* clang-format on */

/* clang-format off */
#define LATENCY_GROUP_COLUMNS(COLUMN) \
	COLUMN(group, TEXT, value_of_text(row->name), \
	       "The value of the field, or `(others)` for all values beyond the first 4,096.") \
	COLUMN(count, INTEGER, value_unsigned(row->times->count), \
	       "The number of pairs.") \
	DURATION_COLUMNS(COLUMN, row->times, "time", ".")

DEFINE_TABLE(latency_groups_table, struct latency_group_row, LATENCY_GROUP_COLUMNS, NO_COLUMNS,
	     .name = "latency.groups",
	     .description = "One row for each value of the field that `--by` names. It is the "
			    "CSV of `latency --by` without `--over`.");
/* clang-format on */

/* clang-format off */
#define SLOW_PAIR_COLUMNS(COLUMN) \
	COLUMN(latency_ns, DURATION, value_signed(row->pair->duration), \
	       "The time from the first event to the second, in ns.") \
	COLUMN(from_ns, TIME, value_signed(row->pair->from), \
	       "The time that the first event describes, in ns since 1970.") \
	COLUMN(key, TEXT, value_of_text(row->pair->key), \
	       "The values of the fields of `--key`, with commas between them.") \
	COLUMN(group, TEXT, value_of_text(row->latency->groups.each[row->pair->group]), \
	       "With `--by`: the value of that field.", \
	       .variants = VARIANT(1))

DEFINE_TABLE(slow_pairs_table, struct slow_pair_row, SLOW_PAIR_COLUMNS, NO_COLUMNS,
	     .name = "latency.slowest",
	     .description = "One row for each of the slowest pairs, up to `--limit`. It is the "
			    "CSV of `latency --over`.");
/* clang-format on */

/* clang-format off */
#define PATH_STEP_COLUMNS(COLUMN) \
	COLUMN(from, TEXT, value_of_text(row->from), \
	       "The name of the event that begins the step.") \
	COLUMN(to, TEXT, value_of_text(row->to), \
	       "The name of the event that ends the step.") \
	COLUMN(count, INTEGER, value_unsigned(row->durations.count), \
	       "How often the step was taken.") \
	DURATION_COLUMNS(COLUMN, &row->durations, "time", ".")

DEFINE_TABLE(path_steps_table, struct path_step, PATH_STEP_COLUMNS, NO_COLUMNS,
	     .name = "path.steps",
	     .description = "One row for each step from one event to the next with the same "
			    "key, for `path --key`, in the order in which they come on average.");
/* clang-format on */
