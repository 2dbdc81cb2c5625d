/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace query */

#include "sql/query.h"

#include "cli/reader.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	const struct flag flags[] = {
		FORMAT_FLAG(reader), READING_FLAGS(reader), BINARIES_FLAG, { 0 }
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv), **last = arguments;
	struct errmsg errmsg;
	const char *sql;

	while (*last && last[1])
		last++;
	sql = *last;
	/* A single word is no SQL statement, and is probably a directory. */
	if (!sql || !strpbrk(sql, " \t\n("))
		command_usage_error(command, "query needs an SQL statement, last and in quotes");
	*last = NULL;
	reader_open(&reader, command, arguments, true);
	reader_start(&reader, true);
	if (!sql_query(&reader.reading, reader.filter, sql, reader.format, &errmsg))
		reader_fail(&errmsg);
	return reader_close(&reader, false);
}

const struct command query_command = {
	.name = "query",
	.arguments = "[TRACE] SQL [OPTION]...",
	.summary = "run SQL on a trace",
	.description =
		"Runs SQLite's SQL straight on the trace. The tables are events(time_ns, host, cpu,\n"
		"pid, tid, name, fields, context), and one for each name of an event, with a column\n"
		"for each field. An EFA trace also has messages, ops, packets, endpoints, nics and\n"
		"regions; function tracing gives calls; and a kernel trace thread_states, interrupts,\n"
		"kernel_memory and disk_io. The table columns lists them all. percentile(X, P) takes\n"
		"P from 0 to 100.",
	.example =
		"efa-trace query ~/trace 'SELECT pid, percentile(len, 99) FROM \"efa:op_send\" GROUP BY pid'",
	.run = run,
};
