/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace report */

#include "config.h"

#include "cli/analysis.h"
#include "output/commands/report.h"

#define GROUPS_SHOWN 32

/* --by has an enum grouping, or this plus an enum call_grouping. */
#define BY_CALLS GROUPINGS

static bool parse_by(const char *text, void *place, struct errmsg *errmsg)
{
	static const char *const names[] = { NULL,
					     "rank",
					     "peer",
					     "host",
					     "nic",
					     "size",
					     "protocol",
					     "tag",
					     [BY_CALLS + CALLS_BY_SITE] = "site",
					     [BY_CALLS + CALLS_BY_CALL] = "call" };

	return option_choice(text, names, COUNT_OF(names), place, errmsg);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct analysis analysis;
	unsigned int by = BY_SIZE_AND_PROTOCOL, limit = GROUPS_SHOWN;
	const struct flag flags[] = {
		{ "by", "group by rank, peer, host, nic, size, protocol, tag, site or call",
		  .value = "WHAT", parse_by, &by },
		{ "limit", "in text, show up to N groups (32)", .value = "N", option_count,
		  &limit },
		ANALYSIS_FLAGS(analysis),
		BINARIES_FLAG,
		{ 0 },
	};
	struct totals totals;
	struct report report;
	struct bandwidth bandwidth;
	struct call_totals calls;
	struct sink_list bandwidth_sink, calls_sink;
	const struct sink_list *others = NULL;
	bool has_totals, has_bandwidth, is_by_calls;

	analysis_open(&analysis, command, command_parse_mixed(command, flags, argc, argv));
	is_by_calls = by >= BY_CALLS;
	if (call_totals_open(&calls, &analysis.model, is_by_calls ? by - BY_CALLS : CALLS_BY_SITE,
			     &calls_sink))
		others = &calls_sink;
	if (is_by_calls) {
		analysis_require_calls(&analysis, &calls);
		by = BY_SIZE_AND_PROTOCOL;
	}
	has_totals = analysis_sum_counters(&analysis, &totals, by);
	/* A selection of messages says nothing about reads and plain writes, and CSV has no room.
	 */
	has_bandwidth = !analysis.filter && analysis.reader.format != FORMAT_CSV &&
			(has_totals || job_shows_ops(&analysis.model.job));
	bandwidth_sink = bandwidth_open(&bandwidth, &analysis.model, by);
	bandwidth_sink.next = others;
	report_make(&report, &analysis.model, &analysis.selection, by,
		    has_bandwidth && !has_totals ? &bandwidth_sink : others);
	if (has_bandwidth && has_totals)
		bandwidth_count(&bandwidth, &analysis.model);
	else if (has_bandwidth)
		bandwidth_finish(&bandwidth);
	reader_stop();
	report_print(&analysis.model, &report, has_totals ? &totals : NULL,
		     has_bandwidth ? &bandwidth : NULL, analysis.filter ? NULL : &calls,
		     is_by_calls, analysis.reader.format, limit);
	if (analysis.reader.format == FORMAT_CSV)
		analysis_print_device_remark(&analysis);
	call_totals_free(&calls);
	bandwidth_free(&bandwidth);
	report_free(&report);
	totals_free(&totals);
	return analysis_close(&analysis, analysis.reader.format != FORMAT_CSV);
}

const struct command report_command = {
	.name = "report",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "say where a job's messages spent their time",
	.description =
		"Joins each send to its receive, and gives on one screen their number, latency and\n"
		"phases, what went wrong, and what the trace could not see. A rank, host or nic\n"
		"is the sender's; a peer is a sender with its receiver. Of counters, it gives totals and\n"
		"each operation's time from call to completion. By site or call, it gives the count, bytes,\n"
		"time and waiting of the MPI calls.",
	.example = "efa-trace report ~/trace --by peer --where 'bytes >= 65536'",
	.run = run,
};
