/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text names each group in one column. CSV and JSON have the parts of its key. */

#include "config.h"

#include "output/tables/report.h"

#include <math.h>

#include "output/tables/durations.h"
#include "output/tables/group_keys.h"

static struct ctf_value if_one_tag(const struct group *group, struct ctf_value value)
{
	return value_if(group->key[0] == TAG_ONE, value);
}

static struct ctf_value mpi_tag_of(const struct group *group)
{
	return if_one_tag(group,
			  value_if(group->tag_info.is_mpi, value_signed(group->tag_info.mpi_tag)));
}

static struct ctf_value tag_text_of(const struct group *group, struct buffer *scratch)
{
	if (group->key[0] != TAG_ONE)
		return value_of_text(group->key[0] == TAG_NONE ? "(none)" : "(others)");
	return value_of_copy(scratch, tag_text(group->key[1], group->tag_info).text);
}

static struct ctf_value mean_of_phase(const struct group *group, enum phase phase)
{
	const struct phase_sum *sum = &group->sums[phase];

	return value_of_time(sum->count ? (int64_t)(sum->sum / sum->count) : NO_TIME);
}

/* Returns the name of a phase that has over half of the group's time, or NULL. */
static const char *dominant_phase(const struct group *group)
{
	const char *name = NULL;

	for (enum phase phase = 0; phase < PHASES; phase++)
		if (group->sums[phase].count && 2 * group->sums[phase].sum > group->latency.sum)
			name = phase_names[phase];
	return name;
}

/* clang-format off */
#define GROUP_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, endpoint_rank(row->group->from), \
	       "With `--by rank`: the sender's rank, or NULL if it has none.", \
	       .variants = VARIANT(BY_RANK)) \
	COLUMN(host, TEXT, endpoint_host(row->group->from), \
	       "With `--by rank`, `host` or `nic`: the name of the sender's host, or NULL if the " \
	       "trace does not give it.", \
	       .variants = VARIANT(BY_RANK) | HOST_VARIANTS) \
	COLUMN(pid, INTEGER, endpoint_pid(row->group->from), \
	       "With `--by rank`: the sender's process ID, or NULL if the trace does not give it.", \
	       .variants = VARIANT(BY_RANK)) \
	COLUMN(src_rank, INTEGER, endpoint_rank(row->group->from), \
	       "With `--by peer`: the sender's rank, or NULL if it has none.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(src_host, TEXT, endpoint_host(row->group->from), \
	       "With `--by peer`: the name of the sender's host, or NULL if the trace does not " \
	       "give it.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(src_pid, INTEGER, endpoint_pid(row->group->from), \
	       "With `--by peer`: the sender's process ID, or NULL if the trace does not give it.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(dst_rank, INTEGER, endpoint_rank(row->group->to), \
	       "With `--by peer`: the receiver's rank, or NULL if it has none.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(dst_host, TEXT, endpoint_host(row->group->to), \
	       "With `--by peer`: the name of the receiver's host, or NULL if the trace does not " \
	       "give it.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(dst_pid, INTEGER, endpoint_pid(row->group->to), \
	       "With `--by peer`: the receiver's process ID, or NULL if the trace does not give " \
	       "it.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(min_bytes, INTEGER, value_of_least_size(row->by, row->group->key[0]), \
	       "By default and with `--by size`: the least length that belongs in the group, in " \
	       "bytes, or NULL for messages of unknown length.", \
	       .variants = SIZE_VARIANTS) \
	COLUMN(max_bytes, INTEGER, value_of_size(row->group->key[0]), \
	       "By default and with `--by size`: the greatest length that belongs in the group, in " \
	       "bytes, or NULL for messages of unknown length.", \
	       .variants = SIZE_VARIANTS) \
	COLUMN(tag, HEX, if_one_tag(row->group, value_unsigned(row->group->key[1])), \
	       "With `--by tag`: the libfabric tag, or NULL for untagged messages and in the row " \
	       "of other tags.", \
	       .variants = VARIANT(BY_TAG)) \
	COLUMN(mpi_tag, INTEGER, mpi_tag_of(row->group), \
	       "With `--by tag`: the MPI tag, or NULL unless every message of the group has it.", \
	       .variants = VARIANT(BY_TAG)) \
	COLUMN(others, INTEGER, value_signed(row->group->key[0] == TAG_OTHERS), \
	       "With `--by tag`: 1 in the row that all tags beyond the lowest 4,096 share, and " \
	       "else 0.", \
	       .variants = VARIANT(BY_TAG)) \
	COLUMN(nic, TEXT, endpoint_nic(row->group->from), \
	       "With `--by nic`: the name of the sender's NIC, or NULL if it is not known.", \
	       .variants = VARIANT(BY_NIC)) \
	COLUMN(protocol, TEXT, value_of_name(protocol_names[row->group->key[1]]), \
	       "By default and with `--by protocol`: the protocol, or NULL if the trace does not " \
	       "show it.", \
	       .variants = VARIANT(BY_PROTOCOL) | VARIANT(BY_SIZE_AND_PROTOCOL)) \
	COLUMN(count, INTEGER, value_unsigned(row->group->latency.count), \
	       "The number of messages.") \
	COLUMN(bytes, SIZE, value_unsigned(row->group->bytes), \
	       "The sum of their known lengths, in bytes.") \
	DURATION_COLUMNS(COLUMN, &row->group->latency, "latency", ".") \
	COLUMN(mean_queued_ns, DURATION, mean_of_phase(row->group, PHASE_QUEUED), \
	       "The mean of the phase `queued`, in ns, or NULL if no message shows the phase.") \
	COLUMN(mean_wire_ns, DURATION, mean_of_phase(row->group, PHASE_WIRE), \
	       "The mean of the phase `wire`, in ns, or NULL if no message shows the phase.") \
	COLUMN(mean_unmatched_ns, DURATION, mean_of_phase(row->group, PHASE_UNMATCHED), \
	       "The mean of the phase `unmatched`, in ns, or NULL if no message shows the phase.") \
	COLUMN(mean_transfer_ns, DURATION, mean_of_phase(row->group, PHASE_TRANSFER), \
	       "The mean of the phase `transfer`, in ns, or NULL if no message shows the phase.")

#define GROUP_TEXT_COLUMNS(COLUMN) \
	COLUMN(sender, TEXT, endpoint_process(row->job, row->group->from, scratch), \
	       "The sender.", \
	       .variants = PROCESS_VARIANTS) \
	COLUMN(receiver, TEXT, endpoint_process(row->job, row->group->to, scratch), \
	       "The receiver.", \
	       .variants = VARIANT(BY_PEER)) \
	COLUMN(size, TEXT, value_of_size_group(row->group->key[0], scratch), \
	       "The range of lengths.", \
	       .variants = SIZE_VARIANTS) \
	COLUMN(tag_text, TEXT, tag_text_of(row->group, scratch), \
	       "The tag, with its meaning to the runtime.", \
	       .heading = "tag", .variants = VARIANT(BY_TAG)) \
	COLUMN(host_text, TEXT, endpoint_host(row->group->from), \
	       "The sender's host, where no column names the sender.", \
	       .heading = "host", .variants = HOST_VARIANTS) \
	COLUMN(mostly, TEXT, value_of_text(dominant_phase(row->group)), \
	       "The phase that has over half of the group's time.")

DEFINE_TABLE(groups_table, struct group_row, GROUP_COLUMNS, GROUP_TEXT_COLUMNS,
	     .name = "report.groups",
	     .description = "One row for each group of messages, by size and protocol unless "
			    "`--by` is given. It is the CSV of `report`.",
	     .text_layout = "sender receiver size tag_text host_text nic protocol count bytes "
			    "p50_ns p99_ns max_ns mostly");
/* clang-format on */

static const char *const phase_ends[PHASES] = { "the first packet is posted",
						"the receiver polls it", "the receive is posted",
						"the receiver has its completion" };

static double percent_of_total(const struct phase_row *row)
{
	return 100 * (double)histogram_mean(row->times) / fmax(row->total_of_means, 1);
}

/* clang-format off */
#define PHASE_COLUMNS(COLUMN) \
	COLUMN(count, INTEGER, value_unsigned(row->times->count), \
	       "The number of messages that show the phase.") \
	DURATION_COLUMNS(COLUMN, row->times, "time in the phase", ".")

#define PHASE_TEXT_COLUMNS(COLUMN) \
	COLUMN(phase, TEXT, value_of_text(phase_names[row->phase]), \
	       "The name of the phase.") \
	COLUMN(share, DECIMAL, value_printf(scratch, "%.0f%%", percent_of_total(row)), \
	       "The phase's share of the mean latency.") \
	COLUMN(until, TEXT, value_of_text(phase_ends[row->phase]), \
	       "What ends the phase.")

DEFINE_TABLE(phases_table, struct phase_row, PHASE_COLUMNS, PHASE_TEXT_COLUMNS,
	     .name = "report.phases",
	     .description = "One object for each phase, under its name: `queued`, `wire`, "
			    "`unmatched` and `transfer`. If no message shows the phase, all but "
			    "`count` is NULL.",
	     .text_layout = "phase share mean_ns p50_ns p99_ns until");
/* clang-format on */

/* clang-format off */
#define PAIR_COLUMNS(COLUMN) \
	COLUMN(src_rank, INTEGER, value_of_rank(row->from), \
	       "The sender's rank, or NULL if it has none.") \
	COLUMN(dst_rank, INTEGER, value_of_rank(row->to), \
	       "The receiver's rank, or NULL if it has none.") \
	COLUMN(src_host, TEXT, value_of_name(row->from->host->name), \
	       "The name of the sender's host, or NULL if the trace does not give it.") \
	COLUMN(dst_host, TEXT, value_of_name(row->to->host->name), \
	       "The name of the receiver's host, or NULL if the trace does not give it.") \
	COLUMN(src_pid, INTEGER, value_of_number(row->from->pid), \
	       "The sender's process ID, or NULL if the trace does not give it.") \
	COLUMN(dst_pid, INTEGER, value_of_number(row->to->pid), \
	       "The receiver's process ID, or NULL if the trace does not give it.") \
	COLUMN(count, INTEGER, value_unsigned(row->count), \
	       "The number of messages.") \
	COLUMN(bytes, INTEGER, value_unsigned(row->bytes), \
	       "The sum of their known lengths, in bytes.") \
	COLUMN(mean_ns, DURATION, value_signed(row->sum / row->count), \
	       "The mean latency, in ns.") \
	COLUMN(max_ns, DURATION, value_signed(row->max), \
	       "The greatest latency, in ns.")

DEFINE_TABLE(slowest_pairs_table, struct process_pair, PAIR_COLUMNS, NO_COLUMNS,
	     .name = "report.slowest_pairs",
	     .description = "The ten pairs of a sender and a receiver with the highest mean "
			    "latency, the highest first.");
/* clang-format on */

/* The drift is subtracted from 0, since negating it would print no drift as -0.000. */
/* clang-format off */
#define CLOCK_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, value_of_name(row->host->name), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(offset_ns, DURATION, value_signed(-row->clock->offset), \
	       "How far the host's clock is ahead of the aligned clock, in ns.") \
	COLUMN(drift_ppm, DECIMAL, value_printf(scratch, "%.3f", 0 - 1e6 * row->clock->drift), \
	       "How much faster the host's clock runs, in parts per million.")

DEFINE_TABLE(clocks_table, struct clock_row, CLOCK_COLUMNS, NO_COLUMNS,
	     .name = "report.clocks",
	     .description = "One row for each host, with how its own clock differs from the "
			    "aligned clock.");
/* clang-format on */
