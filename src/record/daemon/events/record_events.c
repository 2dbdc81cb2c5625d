/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libefa_notes.so: the call sites of the efa:record_* events. */

#include "config.h"

#include "record/daemon/events/emitter.h"

#include <sys/wait.h>

#include <lttng/ust-clock.h>

#include "efa_tp.h"

static bool heard(void)
{
	return efa_tracepoint_enabled(record_options);
}

static uint64_t now(void)
{
	uint64_t (*read_clock)(void);

	lttng_ust_trace_clock_get_read64_cb(&read_clock);
	return read_clock();
}

static void note_options(const struct order *order, const struct node *node,
			 const struct buffers *buffers)
{
	const struct settings *settings = &order->settings;
	const struct efa_tp_options_info info = {
		.version = PACKAGE_VERSION,
		.host = node->host,
		.job = order->job,
		.command = order->command,
		.level = level_names[settings->level],
		.events = settings->events,
		.filter = settings->filter,
		.ranks = settings->ranks,
		.delay = settings->delay,
		.duration = settings->duration,
		.max_size = settings->max_size,
		.flight = node->flight,
		.stall = settings->stall,
		.force_verbs = settings->force_verbs,
		.software = settings->soft,
		.buffer = ring_size(buffers->events),
		.cpus = buffers->cpus,
		.interval = settings->interval,
	};

	efa_tracepoint(record_options, &info);
}

static void note_clock(const char *moment, const struct clock_sample *sample)
{
	const struct efa_tp_clock_info info = { moment, sample->time, sample->realtime,
						sample->error, sample->sync_error };

	efa_tracepoint(record_clock, &info);
}

static void note_counter(const struct efa_tp_message *card, const char *name, uint64_t value,
			 uint64_t first)
{
	const struct efa_tp_counter_info info = { card->name, card->gid, card->text,
						  name,	      value,	 first };

	efa_tracepoint(record_counter, &info);
}

static void note_cards(unsigned int count)
{
	efa_tracepoint(record_cards, count);
}

static void note_window(bool open, const char *reason)
{
	efa_tracepoint(record_window, open, reason);
}

static void note_limit(uint64_t time, const char *reason, uint64_t size, uint64_t interval,
		       bool flight, const char *without)
{
	const struct efa_tp_limit_info info = { reason, without, time, size, interval, flight };

	efa_tracepoint(record_limit, &info);
}

static void note_untraced(pid_t pid, int rank, const char *reason)
{
	efa_tracepoint(record_untraced, pid, rank, reason);
}

static void note_exit(pid_t pid, int rank, bool orderly)
{
	const struct efa_tp_exit_info info = { .pid = pid, .rank = rank, .orderly = orderly };

	efa_tracepoint(record_exit, &info);
}

static void note_status(pid_t pid, int rank, int status)
{
	const struct efa_tp_exit_info info = {
		.pid = pid,
		.rank = rank,
		.code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
		.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
	};

	efa_tracepoint(record_status, &info);
}

static void note_snapshot(uint64_t time, unsigned int number, const char *reason,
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

static void note_pending(pid_t pid, const struct efa_tp_pending_op *op)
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

const struct notes efa_trace_notes = {
	.heard = heard,
	.now = now,
	.options = note_options,
	.clock = note_clock,
	.counter = note_counter,
	.cards = note_cards,
	.window = note_window,
	.limit = note_limit,
	.untraced = note_untraced,
	.exit = note_exit,
	.status = note_status,
	.snapshot = note_snapshot,
	.pending = note_pending,
	.tally = note_tally,
};
