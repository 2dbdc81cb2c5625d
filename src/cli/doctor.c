/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* `efa-trace doctor`: diagnoses a trace, and prints the findings. */

#include "config.h"

#include "cli/analysis.h"
#include "output/commands/doctor.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct analysis analysis;
	struct filter *filter = NULL;
	const struct flag flags[] = {
		FORMAT_FLAG(analysis.reader),
		{ "where", "only findings that pass, such as 'severity == \"problem\"'",
		  .value = "EXPR", reader_parse_where, &filter },
		RANGE_FLAGS(analysis.reader),
		BINARIES_FLAG,
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	struct diagnosis diagnosis;
	struct errmsg errmsg;

	if (filter && !findings_bind_filter(filter, &errmsg))
		reader_fail(&errmsg);
	analysis_open(&analysis, command, arguments);
	doctor_examine(&diagnosis, &analysis.model, NULL);
	reader_stop();
	doctor_print(&analysis.model.job, &diagnosis, filter, analysis.reader.directory,
		     analysis.reader.format);
	if (analysis.reader.format != FORMAT_JSON)
		analysis_print_device_remark(&analysis);
	diagnosis_free(&diagnosis);
	filter_free(filter);
	return analysis_close(&analysis, false);
}

const struct command doctor_command = {
	.name = "doctor",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "name the cause of a hang or a slowdown",
	.description =
		"Reads a trace or a snapshot, and prints what is wrong, worst first: who is at\n"
		"fault, the evidence, the time that it cost, and what to try. A cause comes before\n"
		"its symptoms. The exit status is 0 whatever it finds.",
	.example = "efa-trace doctor ~/trace --where 'severity == \"problem\"'",
	.run = run,
};
