/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tracepoints of the efa:record_* events, and the table that libefa_notes.so exports. */

#include "config.h"

#include "record/daemon/events/emitter.h"

#include <sys/wait.h>

#include <lttng/ust-clock.h>

#include "efa_tp.h"
#include "record/daemon/events/count_events.h"
#include "record/daemon/events/mpi_events.h"

static bool is_recorded(void)
{
	return efa_tracepoint_enabled(record_options);
}

static uint64_t trace_clock(void)
{
	uint64_t (*read_clock)(void);

	lttng_ust_trace_clock_get_read64_cb(&read_clock);
	return read_clock();
}

static void emit_options(const struct recorder_config *config, const struct node_info *node,
			 const struct buffer_plan *buffers)
{
	const struct record_settings *settings = &config->settings;
	const struct efa_tp_options_info info = {
		.version = PACKAGE_VERSION,
		.host = node->host,
		.job = config->job_id,
		.command = config->command,
		.level = level_names[settings->level],
		.events = settings->events,
		.filter = settings->filter,
		.ranks = settings->ranks,
		.delay = settings->delay,
		.duration = settings->duration,
		.max_size = settings->max_size,
		.flight = node->has_flight,
		.stall = settings->stall_timeout,
		.force_verbs = settings->force_verbs,
		.software = settings->soft,
		.buffer = ring_size(buffers->events),
		.cpus = buffers->cpus,
		.interval = settings->interval,
	};

	efa_tracepoint(record_options, &info);
}

static void emit_clock(const char *moment, const struct clock_sample *sample)
{
	const struct efa_tp_clock_info info = { moment, sample->time, sample->realtime,
						sample->error, sample->sync_error };

	efa_tracepoint(record_clock, &info);
}

static void emit_counter(const struct efa_tp_message *message, const char *name, uint64_t value,
			 uint64_t first)
{
	const struct efa_tp_counter_info info = { message->name, message->gid, message->text,
						  name,		 value,	       first };

	efa_tracepoint(record_counter, &info);
}

static void emit_nic_count(unsigned int count)
{
	efa_tracepoint(record_cards, count);
}

static void emit_window(bool open, const char *reason)
{
	efa_tracepoint(record_window, open, reason);
}

static void emit_limit(uint64_t time, const char *reason, uint64_t size, uint64_t interval,
		       bool flight, const char *without)
{
	const struct efa_tp_limit_info info = { reason, without, time, size, interval, flight };

	efa_tracepoint(record_limit, &info);
}

static void emit_untraced(pid_t pid, int rank, const char *reason)
{
	efa_tracepoint(record_untraced, pid, rank, reason);
}

static void emit_exit(pid_t pid, int rank, bool orderly)
{
	const struct efa_tp_exit_info info = { .pid = pid, .rank = rank, .orderly = orderly };

	efa_tracepoint(record_exit, &info);
}

static void emit_status(pid_t pid, int rank, int status)
{
	const struct efa_tp_exit_info info = {
		.pid = pid,
		.rank = rank,
		.code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
		.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
	};

	efa_tracepoint(record_status, &info);
}

static void emit_snapshot(uint64_t time, unsigned int number, const char *reason,
			  const char *asked_by, uint64_t pending, unsigned int incomplete)
{
	const struct efa_tp_snapshot_info info = {
		.time = time,
		.number = number,
		.reason = reason,
		.asked_by = asked_by,
		.pending = pending,
		.incomplete = incomplete,
	};

	efa_tracepoint(record_snapshot, &info);
}

static void emit_frame(const struct efa_tp_stack_info *stack, uint32_t depth,
		       const struct frame_record *frame)
{
	const struct efa_tp_frame_info info = {
		.pid = stack->pid,
		.tid = stack->tid,
		.time = stack->time,
		.depth = depth,
		.address = frame->address,
		.function = frame->function,
		.file = frame->file,
		.line = frame->line,
	};

	efa_tracepoint(record_frame, &info);
}

static void emit_stacks(pid_t pid, const struct stacks_record *stacks)
{
	for_each(thread, stacks->threads, stacks->thread_count) {
		const struct efa_tp_stack_info info = {
			.pid = pid,
			.tid = thread->tid,
			.time = stacks->time,
			.since = stacks->since,
			.reason = stacks->reason,
			.name = thread->name,
			.state = thread->state,
			.wchan = thread->wchan,
			.frames = thread->frame_count,
			.missing = thread->missing,
		};

		efa_tracepoint(record_stack, &info);
		for (size_t i = 0; i < thread->frame_count; i++)
			emit_frame(&info, i, &thread->frames[i]);
	}
}

static void emit_resumed(pid_t pid, uint64_t time)
{
	efa_tracepoint(record_resumed, pid, time);
}

static void emit_symbol(pid_t pid, uint64_t address, const struct symbol_record *symbol)
{
	const struct efa_tp_symbol_info info = {
		.pid = pid,
		.address = address,
		.binary = symbol->binary,
		.build_id = symbol->build_id,
		.size = symbol->size,
		.offset = symbol->offset,
		.function = symbol->function,
	};

	efa_tracepoint(record_symbol, &info);
}

static void emit_pending(pid_t pid, const struct efa_tp_pending_op *op)
{
	const struct efa_tp_pending_info info = {
		.pid = pid,
		.ep = op->ep,
		.op = op->op,
		.time = op->time ?: EFA_TP_NONE64,
		.kind = op->kind,
		.flags = op->flags,
		.peer = op->peer,
		.context = op->context,
		.len = op->len,
		.tag = op->tag,
		.ignore = op->ignore,
	};

	efa_tracepoint(record_pending, &info);
}

static bool emit_sample(struct ep_counters *endpoint, bool is_full)
{
	return count_events_emit(endpoint, endpoint->retired_at ?: trace_clock(), is_full);
}

const struct recorder_emitter efa_trace_notes = {
	.is_recorded = is_recorded,
	.trace_clock = trace_clock,
	.record_options = emit_options,
	.record_clock = emit_clock,
	.record_counter = emit_counter,
	.record_cards = emit_nic_count,
	.record_window = emit_window,
	.record_limit = emit_limit,
	.record_untraced = emit_untraced,
	.record_exit = emit_exit,
	.record_status = emit_status,
	.record_snapshot = emit_snapshot,
	.record_stacks = emit_stacks,
	.record_resumed = emit_resumed,
	.record_symbol = emit_symbol,
	.record_pending = emit_pending,
	.count_sample = emit_sample,
	.mpi_reading = mpi_events_emit,
};
