/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Formats the text. A pid is shown if the rank is unknown, or is not unique to one process. */

#include "config.h"

#include "model/runtime/describe.h"

#include <inttypes.h>
#include <rdma/fi_errno.h>
#include <stdio.h>

struct process_text process_text(const struct job *job, const struct process *process)
{
	bool needs_host = job->host_count > 1;
	struct process_text text;

	if (process->rank >= 0 && job->ranks_seen == job->process_count)
		snprintf(text.text, sizeof(text.text), "rank %d", process->rank);
	else if (process->rank >= 0)
		snprintf(text.text, sizeof(text.text), "rank %d (pid %d)", process->rank,
			 process->pid);
	else
		snprintf(text.text, sizeof(text.text), "pid %d%s%.64s", process->pid,
			 needs_host ? " on " : "", needs_host ? process->host->name : "");
	return text;
}

struct tag_text tag_text(uint64_t tag, struct tag_info info)
{
	struct tag_text text;

	snprintf(text.text, sizeof(text.text),
		 info.is_mpi ? "0x%" PRIX64 " (MPI %d)" : "0x%" PRIX64, tag, info.mpi_tag);
	return text;
}

void describe_op(const struct job *job, const struct op *op, struct buffer *out)
{
	buffer_format(out, "%s", op_kind_names[op->kind] ?: "an operation");
	if (op->bytes != NO_SIZE && op->kind != OP_RECV)
		buffer_format(out, " of %s", text_size(op->bytes).text);
	if (op->peer)
		buffer_format(out, " %s %s",
			      op->kind == OP_RECV || op->kind == OP_READ ? "from" : "to",
			      process_text(job, process_of(op->peer)).text);
	if (op->flags & FLAG_TAGGED)
		buffer_format(out, ", tag %s", tag_text(op->tag, op_tag_info(op)).text);
	/* Below FI_ERRNO_OFFSET, libfabric's error numbers are those of errno. */
	if (op->status > 0 && op->status < FI_ERRNO_OFFSET)
		buffer_format(out, ": %s (vendor code %d)", strerror(op->status), op->vendor);
	else if (op->status > 0)
		buffer_format(out, ": %serror %d (vendor code %d)",
			      op->status == FI_ETRUNC ? "truncated, " : "", op->status, op->vendor);
}
