/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Only numbers of the trace go into a command, so nothing needs quoting. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"

/* Whether the SQL tables `ops` and `packets` have the rows that this evidence comes from. */
static bool can_query_ops(const struct rule_ctx *ctx)
{
	return evidence_has(ctx->evidence, EVIDENCE_MESSAGES);
}

static void put_process_condition(struct buffer *out, const struct process *process)
{
	if (process->rank >= 0)
		buffer_format(out, "rank == %d", process->rank);
	else
		buffer_format(out, "pid == %d", process->pid);
}

void detail_command(struct finding *finding, const char *command, const char *arguments)
{
	finding->command = command;
	finding->arguments.len = 0;
	buffer_put(&finding->arguments, arguments);
}

void detail_query(struct finding *finding, const char *select, const char *condition,
		  const struct process *process)
{
	detail_command(finding, "query", "'SELECT ");
	buffer_put(&finding->arguments, select);
	if (condition)
		buffer_format(&finding->arguments, " WHERE %s", condition);
	if (process) {
		buffer_put(&finding->arguments, condition ? " AND " : " WHERE ");
		put_process_condition(&finding->arguments, process);
	}
	buffer_char(&finding->arguments, '\'');
}

void detail_messages(struct finding *finding, const char *side, const struct process *process,
		     const char *sort)
{
	detail_command(finding, "messages", "--where ");
	buffer_format(&finding->arguments, "'%s_", side);
	put_process_condition(&finding->arguments, process);
	buffer_char(&finding->arguments, '\'');
	if (sort)
		buffer_format(&finding->arguments, " --sort %s", sort);
}

void detail_waits(struct finding *finding, const struct process *process)
{
	detail_command(
		finding, "query",
		"'SELECT rank, waited_for, count(*) AS waits, sum(end_ns - begin_ns) AS total_ns "
		"FROM waits WHERE ");
	if (process->rank >= 0)
		buffer_format(&finding->arguments, "caused_by == %d", process->rank);
	else
		buffer_format(&finding->arguments, "caused_by_pid == %d", process->pid);
	buffer_put(&finding->arguments, " GROUP BY 1, 2'");
}

void detail_events(const struct rule_ctx *ctx, struct finding *finding, const char *event,
		   const char *total)
{
	detail_command(finding, "dump", "--event efa:");
	buffer_put(&finding->arguments, can_query_ops(ctx) ? event : total);
}

void detail_pending(const struct rule_ctx *ctx, struct finding *finding,
		    const struct process *process)
{
	/* Where there are credits, a rank waits with no operation pending but standing buffers. */
	if (ctx->evidence->flow_count)
		return detail_query(finding, "* FROM waits", "end_ns IS NULL", process);
	if (can_query_ops(ctx))
		return detail_query(finding, "* FROM ops", "end_ns IS NULL", process);
	detail_command(finding, "dump", "--event efa:count_pending");
	if (process)
		buffer_format(&finding->arguments, " --where 'pid == %d'", process->pid);
}

void detail_pending_and_exits(const struct rule_ctx *ctx, struct finding *finding)
{
	if (can_query_ops(ctx))
		return detail_pending(ctx, finding, NULL);
	detail_command(finding, "dump", "--event efa:count_pending,efa:record_exit");
}

void detail_batches(const struct rule_ctx *ctx, struct finding *finding,
		    const struct process *process)
{
	if (!can_query_ops(ctx))
		return detail_pending(ctx, finding, process);
	/* 4 is FLAG_MORE. */
	detail_query(finding, "* FROM ops", "flags & 4", process);
}

void detail_wait(const struct rule_ctx *ctx, struct finding *finding, const struct wait_edge *edge,
		 const struct process *process)
{
	const struct op *op = edge->op;

	/* Each peek completes at once, so a loop of peeks is not among the pending operations. */
	if (!(op->flags & FLAG_PEEK) || !can_query_ops(ctx) || op->end == NO_TIME) {
		detail_pending(ctx, finding, process);
	} else if (edge->is_peek_summary) {
		detail_command(finding, "dump", "--event efa:wait_peek");
		buffer_format(&finding->arguments, " --where 'ep == %u'", op->endpoint->id);
	} else {
		/* Release 0.1.0 records every peek as an operation. 64 is FLAG_PEEK. */
		detail_query(finding,
			     "rank, peer_rank, tag, max(end_ns), count(*) AS probes FROM ops",
			     "flags & 64", edge->owner->process);
	}
}

void detail_failures(const struct rule_ctx *ctx, struct finding *finding,
		     const struct pair_stats *failures)
{
	if (!can_query_ops(ctx))
		return detail_command(finding, "dump", "--event efa:count_error");
	detail_query(finding, failures->kind == PAIR_OP_FAILED ? "* FROM ops" : "* FROM packets",
		     "status > 0", failures->process);
}

void detail_sites(struct finding *finding, const struct process *process)
{
	detail_query(finding, "rank, call, function, file, line, count FROM mpi_sites", NULL,
		     process);
}
