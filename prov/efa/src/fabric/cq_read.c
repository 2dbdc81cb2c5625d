/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Matches each CQ entry that the application reads to its pending operation. Then it emits
 * efa:op_end, efa:op_error or efa:op_remote_write, and updates the counters.
 */

#include "fabric/cq_read.h"

#include "core/call.h"
#include "core/fid_state.h"
#include "core/recorder.h"
#include "core/tracer.h"
#include "fabric/av.h"
#include "fabric/counters.h"
#include "fabric/fid.h"
#include "fabric/ops_table.h"
#include "fabric/peek.h"
#include "fabric/pending.h"
#include "fabric/polling.h"
#include "fabric/types.h"
#include "ipc/counters.h"
#include "ipc/pending_table.h"

/* Each format is a prefix of struct fi_cq_tagged_entry. */
static const size_t entry_sizes[] = {
	[FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
	[FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
	[FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
	[FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
};

/* One entry that the application has read from a CQ. */
struct efa_tp_completion {
	/* Only the members that `format` includes are there. Do not read the others. */
	const struct fi_cq_tagged_entry *entry;
	enum fi_cq_format format;
	/* entry->flags, or 0 if the format has none. */
	uint64_t flags;
	/* The AV index from fi_cq_readfrom(), or EFA_TP_NONE32. */
	uint32_t source;
	/* `entry` is really a struct fi_cq_err_entry. */
	bool failed;
	/* When the entry was read, or 0 if no counters need it. */
	uint64_t time;
};

static int status_of(const struct efa_tp_completion *c)
{
	return c->failed ? ((const struct fi_cq_err_entry *)c->entry)->err : 0;
}

/* Whether the entry is the result of fi_cancel(). */
static bool is_cancellation(const struct efa_tp_completion *c)
{
	return status_of(c) == FI_ECANCELED &&
	       ((const struct fi_cq_err_entry *)c->entry)->prov_errno != EFA_TP_PEER_ABORTED;
}

static bool is_remote_write(uint64_t flags)
{
	return flags & (FI_REMOTE_WRITE | FI_REMOTE_READ) ||
	       (flags & (FI_RMA | FI_REMOTE_CQ_DATA | FI_READ | FI_WRITE)) ==
		       (FI_RMA | FI_REMOTE_CQ_DATA);
}

/* Finds the completion's operation. Returns 0 for no match, 1 for one, and more if ambiguous. */
EFA_TP_INLINE int match_pending(struct efa_tp_cq *cq, const struct efa_tp_completion *c,
				struct efa_tp_pending_op *found)
{
	bool sent = c->flags & (FI_SEND | FI_READ | FI_WRITE);
	bool received = c->flags & (FI_RECV | FI_MULTI_RECV) || is_remote_write(c->flags);
	struct efa_tp_pending_query query = {
		.context = (uintptr_t)c->entry->op_context,
		.receive = received,
		.has_tag = received && c->flags & FI_TAGGED && c->format == FI_CQ_FORMAT_TAGGED,
		/* A multi-receive stays pending until FI_MULTI_RECV, even after a truncation. */
		.keep_multi = !(c->flags & FI_MULTI_RECV),
	};
	int count;

	if (query.has_tag)
		query.tag = c->entry->tag;
	/*
	 * A peer's write with data consumes a receive only if the entry has that receive's context.
	 */
	if (is_remote_write(c->flags) && !query.context)
		return 0;
	if (is_cancellation(c))
		query.keep_multi = false;

	count = efa_tp_pending_match(cq->pending, &query, found);
	if (!count && c->failed && query.has_tag) {
		/* Not every error entry has the tag filled in. */
		query.has_tag = false;
		count = efa_tp_pending_match(cq->pending, &query, found);
	} else if (!sent && !received) {
		/*
		 * The entry has no direction, so search the receives too. If a send has matched
		 * already, a matching receive stays pending, and only marks the match as ambiguous.
		 */
		struct efa_tp_pending_op other;

		query.receive = true;
		query.keep = count;
		query.keep_multi |= query.keep;
		count += efa_tp_pending_match(cq->pending, &query, count ? &other : found);
	}
	return count;
}

/* A transmit completion adds no information, so the fields come from the posted operation. */
static void describe_tx(struct efa_tp_op *op, const struct efa_tp_pending_op *posted)
{
	op->flags |= EFA_TP_END_NO_DATA | (posted->flags & EFA_TP_TAGGED);
	op->peer = posted->peer;
	op->len = posted->len;
	op->tag = posted->tag;
}

static void describe_rx(struct efa_tp_op *op, const struct efa_tp_completion *c,
			const struct efa_tp_pending_op *posted)
{
	bool tagged = posted->flags & EFA_TP_TAGGED || c->flags & FI_TAGGED;

	op->flags |= EFA_TP_END_RECV | (tagged ? EFA_TP_TAGGED : 0);
	op->peer = c->source != EFA_TP_NONE32 ? c->source : posted->peer;
	if (c->format >= FI_CQ_FORMAT_MSG)
		op->len = c->entry->len;
	if (posted->flags & EFA_TP_MULTI_RECV && !(c->flags & FI_MULTI_RECV) && !c->failed)
		op->flags |= EFA_TP_END_OPEN;

	if (c->flags & FI_REMOTE_CQ_DATA)
		op->flags |= EFA_TP_DATA;
	if (c->format >= FI_CQ_FORMAT_DATA && c->flags & FI_REMOTE_CQ_DATA)
		op->data = c->entry->data;
	else if (c->format == FI_CQ_FORMAT_CONTEXT || c->flags & FI_REMOTE_CQ_DATA)
		op->flags |= EFA_TP_END_NO_DATA;

	if (!tagged)
		return;
	/* libfabric 1.17 sets the data of an unexpected message, but not FI_REMOTE_CQ_DATA. */
	if (c->format >= FI_CQ_FORMAT_DATA && !(c->flags & FI_REMOTE_CQ_DATA)) {
		op->flags |= EFA_TP_END_MAYBE_DATA;
		op->data = c->entry->data;
	}
	if (op->op && !posted->ignore && !(posted->flags & EFA_TP_CLAIM))
		op->tag = posted->tag;
	else if (c->format == FI_CQ_FORMAT_TAGGED)
		op->tag = c->entry->tag;
	else
		op->flags |= EFA_TP_END_NO_TAG;
}

/*
 * Records that a read found the CQ empty. The mark is stored only if it changes, so threads that
 * spin on one CQ do not contend for the cache line.
 */
EFA_TP_INLINE void mark_empty(struct efa_tp_cq *cq)
{
	uint64_t empty_mark = EFA_TP_CQ_EMPTY | efa_tp_load(&efa_tp_load(&cq->rx_state)->ops);

	if (efa_tp_load(&cq->empty_mark) != empty_mark)
		efa_tp_store(&cq->empty_mark, empty_mark);
}

/*
 * Returns whether to set EFA_TP_END_AFTER_IDLE: the CQ was found empty after this receive was
 * posted. With that, a reader of a trace that has lost events can tell that the receive did not
 * match an older, unexpected message.
 */
static bool is_after_idle(struct efa_tp_cq *cq, const struct efa_tp_fid_state *state, uint32_t op)
{
	uint64_t empty_mark = efa_tp_load(&cq->empty_mark);

	return empty_mark &&
	       (!op || (state == efa_tp_load(&cq->rx_state) && (int32_t)(empty_mark - op) >= 0));
}

/* Returns whether this is the completion of a receive or of a peer's write. */
static bool is_rx(const struct efa_tp_completion *c, const struct efa_tp_pending_op *posted)
{
	return posted->kind == EFA_TP_RECV ||
	       (!efa_tp_load(&posted->op) && (c->flags & FI_RECV || is_remote_write(c->flags)));
}

static EFA_TP_NOINLINE void emit_completion(struct efa_tp_cq *cq, const struct efa_tp_completion *c,
					    const struct efa_tp_pending_op *posted, bool guessed)
{
	const struct fi_cq_err_entry *error = (const void *)c->entry;
	struct efa_tp_fid_state *state = posted->ep_state;
	struct efa_tp_op op;

	/*
	 * Set only the members that the events read. Zeroing all of `op` would take longer than the
	 * rest of this function.
	 */
	op.op = efa_tp_load(&posted->op);
	op.kind = posted->kind;
	op.len = EFA_TP_NONE64;
	op.flags = guessed ? EFA_TP_END_GUESSED : 0;
	op.tag = op.data = 0;
	if (is_rx(c, posted))
		describe_rx(&op, c, posted);
	else
		describe_tx(&op, posted);
	if (op.flags & EFA_TP_END_RECV && is_after_idle(cq, state, op.op))
		op.flags |= EFA_TP_END_AFTER_IDLE;
	if (!state) {
		state = efa_tp_load(&cq->rx_state);
		if (!(op.flags & EFA_TP_END_RECV)) {
			state = cq->state;
			op.flags |= EFA_TP_END_NO_TAG;
		}
	}

	if (c->failed) {
		op.context = (uintptr_t)error->op_context;
		op.status = error->err;
		op.vendor = error->prov_errno;
		op.overflow = error->olen;
		efa_tp_emit_op_event(op_error, &op, state);
	} else if (is_remote_write(c->flags)) {
		efa_tp_emit_op_event(op_remote_write, &op, state);
	} else {
		efa_tp_emit_op_event(op_end, &op, state);
	}
}

/*
 * Returns false for a peek, which leaves its message queued, and for the extra completion with
 * which libfabric 2 releases a multi-receive buffer.
 */
static bool consumed_message(const struct efa_tp_completion *c,
			     const struct efa_tp_pending_op *posted, uint64_t len)
{
	return (posted->flags & (EFA_TP_PEEK | EFA_TP_DISCARD)) != EFA_TP_PEEK &&
	       !(c->flags & FI_MULTI_RECV && !len);
}

/* Updates the counters of the same endpoint or CQ that emit_completion() names. */
static EFA_TP_NOINLINE void count_completion(struct efa_tp_cq *cq,
					     const struct efa_tp_completion *c,
					     const struct efa_tp_pending_op *posted)
{
	const struct fi_cq_err_entry *error = (const void *)c->entry;
	bool rx = is_rx(c, posted);
	struct efa_tp_counters *counters = efa_tp_counters_of(
		posted->ep_state ?: (rx ? efa_tp_load(&cq->rx_state) : cq->state));
	uint32_t peer = rx && c->source != EFA_TP_NONE32 ? c->source : posted->peer;
	uint64_t len = rx && c->format >= FI_CQ_FORMAT_MSG ? c->entry->len : EFA_TP_NONE64;

	if (!counters)
		return;
	if (c->failed) {
		efa_tp_counters_add_error(
			counters,
			&(struct efa_tp_op){ .kind = rx ? EFA_TP_RECV : posted->kind,
					     .peer = peer,
					     .status = error->err,
					     .vendor = error->prov_errno },
			false, c->time);
		if (error->err != FI_ETRUNC || !rx)
			return;
	}
	if (!rx) {
		if (posted->time)
			efa_tp_counters_add_tx_completion(counters, posted, c->time);
	} else if (is_remote_write(c->flags)) {
		efa_tp_counters_add_rx_completion(counters, EFA_TP_COUNTERS_REMOTE_WRITE, peer, len,
						  0, c->time);
	} else if (consumed_message(c, posted, len)) {
		efa_tp_counters_add_rx_completion(
			counters, EFA_TP_RECV, peer, len,
			posted->flags & EFA_TP_MULTI_RECV ? 0 : posted->time, c->time);
	}
}

static uint64_t time_if_counting(const struct efa_tp_cq *cq)
{
	return efa_tp_load(&cq->has_counters) ? efa_tp_now() : 0;
}

EFA_TP_INLINE void handle_completion(struct efa_tp_cq *cq, const struct efa_tp_completion *c)
{
	/* If no pending operation matches, `posted` keeps `op` 0 and these unknown values. */
	struct efa_tp_pending_op posted = { .peer = EFA_TP_NONE32, .len = EFA_TP_NONE64 };
	int candidates = match_pending(cq, c, &posted);
	bool is_summarized = efa_tp_unlikely(posted.flags & EFA_TP_PEEK) &&
			     efa_tp_peek_completed(cq->pending, &posted, status_of(c));

	if (!is_summarized && (efa_tracepoint_enabled(op_end) || efa_tracepoint_enabled(op_error) ||
			       efa_tracepoint_enabled(op_remote_write)))
		emit_completion(cq, c, &posted, candidates > 1);
	if (c->time)
		count_completion(cq, c, &posted);
	efa_tp_store(&cq->empty_mark, 0);
}

static EFA_TP_NOINLINE void handle_entries(struct efa_tp_cq *cq, const char *entries, ssize_t count,
					   const fi_addr_t *sources)
{
	struct efa_tp_completion c = { .format = cq->info.format, .time = time_if_counting(cq) };

	if (efa_tp_load(&cq->domain->user_ids))
		sources = NULL;
	efa_tp_pending_mark_progress(cq->pending);
	efa_tp_polling_mark_progress(&cq->domain->polling);
	for (ssize_t i = 0; i < count; i++) {
		c.entry = (const void *)(entries + i * entry_sizes[c.format]);
		c.flags = c.format >= FI_CQ_FORMAT_MSG ? c.entry->flags : 0;
		c.source = sources ? efa_tp_av_index(sources[i]) : EFA_TP_NONE32;
		handle_completion(cq, &c);
	}
}

/* The body of each wrapper that reads entries: calls `function` of the provider's fi_ops_cq. */
#define POLL(blocks, sources, function, fid, buf, ...)                                 \
	do {                                                                           \
		struct efa_tp_cq *cq = efa_tp_from_fid(&(fid)->fid, efa_tp_cq);        \
		const struct fi_ops_cq *real = efa_tp_real_ops(cq->ops, fi_ops_cq);    \
		ssize_t ret;                                                           \
                                                                                       \
		if (!efa_tp_call_enter())                                              \
			return real->function(fid, buf, __VA_ARGS__);                  \
		efa_tp_polling_begin(&cq->domain->polling, cq->domain->state, blocks); \
		efa_tp_pending_begin_poll(cq->pending, blocks);                        \
		ret = efa_tp_poll_list_follow(&cq->poll_list, blocks,                  \
					      real->function(fid, buf, __VA_ARGS__));  \
		if (blocks)                                                            \
			efa_tp_pending_end_blocking(cq->pending);                      \
		if (ret > 0)                                                           \
			handle_entries(cq, buf, ret, sources);                         \
		else if (ret == -FI_EAGAIN && count && efa_tracepoint_enabled(op_end)) \
			mark_empty(cq);                                                \
		efa_tp_polling_end(&cq->domain->polling, blocks);                      \
		efa_tp_call_leave(&efa_tp_call);                                       \
		return ret;                                                            \
	} while (0)

static ssize_t cq_read(struct fid_cq *fid, void *buf, size_t count)
{
	POLL(false, NULL, read, fid, buf, count);
}

static ssize_t cq_readfrom(struct fid_cq *fid, void *buf, size_t count, fi_addr_t *sources)
{
	POLL(false, sources, readfrom, fid, buf, count, sources);
}

static ssize_t cq_sread(struct fid_cq *fid, void *buf, size_t count, const void *cond, int timeout)
{
	POLL(true, NULL, sread, fid, buf, count, cond, timeout);
}

static ssize_t cq_sreadfrom(struct fid_cq *fid, void *buf, size_t count, fi_addr_t *sources,
			    const void *cond, int timeout)
{
	POLL(true, sources, sreadfrom, fid, buf, count, sources, cond, timeout);
}

static ssize_t cq_readerr(struct fid_cq *fid, struct fi_cq_err_entry *buf, uint64_t flags)
{
	struct efa_tp_cq *cq = efa_tp_from_fid(&fid->fid, efa_tp_cq);
	bool outermost;
	ssize_t ret = efa_tp_call_provider(
		outermost, efa_tp_real_ops(cq->ops, fi_ops_cq)->readerr(fid, buf, flags));

	if (!outermost || ret <= 0)
		return ret;
	/* An error entry starts like a tagged entry, whatever the CQ's format. */
	handle_completion(cq, &(struct efa_tp_completion){ (const void *)buf, FI_CQ_FORMAT_TAGGED,
							   buf->flags, EFA_TP_NONE32, true,
							   time_if_counting(cq) });
	if (!efa_tp_is_benign_status(buf->err, buf->prov_errno))
		efa_tp_recorder_report_error();
	return ret;
}

const struct fi_ops_cq efa_tp_cq_ops = {
	.size = sizeof(struct fi_ops_cq),
	.read = cq_read,
	.readfrom = cq_readfrom,
	.readerr = cq_readerr,
	.sread = cq_sread,
	.sreadfrom = cq_sreadfrom,
};
