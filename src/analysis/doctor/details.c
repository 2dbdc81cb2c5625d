/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Only numbers go into a command, so nothing of the trace needs quoting. */

#include "config.h"

#include "analysis/doctor/details.h"

void detail_command(struct finding *finding, const char *command, const char *arguments)
{
	finding->command = command;
	buffer_put(&finding->arguments, arguments);
}

void detail_events(struct finding *finding, const char *event, const char *counted)
{
	finding->command = "dump";
	buffer_format(&finding->arguments, "--event efa:%s", finding->is_counted ? counted : event);
}

static void put_choice(struct buffer *out, const struct process *process)
{
	if (process->rank >= 0)
		buffer_format(out, "rank == %d", process->rank);
	else
		buffer_format(out, "pid == %d", process->pid);
}

void detail_query(struct finding *finding, const char *select, const char *condition,
		  const struct process *process)
{
	finding->command = "query";
	buffer_format(&finding->arguments, "'SELECT %s", select);
	if (condition)
		buffer_format(&finding->arguments, " WHERE %s", condition);
	if (process) {
		buffer_put(&finding->arguments, condition ? " AND " : " WHERE ");
		put_choice(&finding->arguments, process);
	}
	buffer_char(&finding->arguments, '\'');
}

void detail_pending(struct finding *finding, const struct process *process)
{
	if (!finding->is_counted)
		return detail_query(finding, "* FROM ops", "end_ns IS NULL", process);
	detail_command(finding, "dump", "--event efa:count_pending");
	if (finding->kind == RANK_EXITED)
		buffer_put(&finding->arguments, ",efa:record_exit");
	if (process)
		buffer_format(&finding->arguments, " --where 'pid == %d'", process->pid);
}

/* Each peek ends at once. Release 0.1.0 has events for each, and does not sum them up. */
void detail_want(struct finding *finding, const struct wait_edge *want,
		 const struct process *process)
{
	const struct op *op = want->op;

	if (!(op->flags & FLAG_PEEK) || finding->is_counted || op->end == NO_TIME) {
		detail_pending(finding, process);
	} else if (want->is_summed) {
		detail_command(finding, "dump", "--event efa:wait_peek");
		buffer_format(&finding->arguments, " --where 'ep == %u'", op->endpoint->id);
	} else {
		detail_query(finding,
			     "rank, peer_rank, tag, max(end_ns), count(*) AS probes FROM ops",
			     "flags & 64", want->owner->process);
	}
}

void detail_messages(struct finding *finding, const char *side, const struct process *process,
		     const char *sort)
{
	finding->command = "messages";
	buffer_format(&finding->arguments, "--where '%s_", side);
	put_choice(&finding->arguments, process);
	buffer_char(&finding->arguments, '\'');
	if (sort)
		buffer_format(&finding->arguments, " --sort %s", sort);
}
