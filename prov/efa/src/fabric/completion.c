/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The end of an operation: wrappers of the calls that read a completion queue. */

#include "core/recorder.h"
#include "fabric/objects.h"

/* Each format is a prefix of struct fi_cq_tagged_entry. */
static const size_t entry_sizes[] = {
	[FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
	[FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
	[FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
	[FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
};

struct completion {
	/* Members beyond `format` are not there, and must not be read. */
	const struct fi_cq_tagged_entry *entry;
	enum fi_cq_format format;
	uint64_t flags;
	uint32_t source;
	bool failed;
	/* When it was read, if it is to be counted; otherwise 0. */
	uint64_t time;
};

static int status_of(const struct completion *c)
{
	return c->failed ? ((const struct fi_cq_err_entry *)c->entry)->err : 0;
}

static bool is_remote_write(uint64_t flags)
{
	return flags & (FI_REMOTE_WRITE | FI_REMOTE_READ) ||
	       (flags & (FI_RMA | FI_REMOTE_CQ_DATA | FI_READ | FI_WRITE)) ==
		       (FI_RMA | FI_REMOTE_CQ_DATA);
}

/* Returns how many pending operations fit, up to 2. */
EFA_TP_INLINE int look_up(struct efa_tp_queue *queue, const struct completion *c,
			  struct efa_tp_pending_op *found)
{
	bool sent = c->flags & (FI_SEND | FI_READ | FI_WRITE);
	bool received = c->flags & (FI_RECV | FI_MULTI_RECV) || is_remote_write(c->flags);
	struct efa_tp_answer answer = {
		.context = (uintptr_t)c->entry->op_context,
		.receive = received,
		.has_tag = received && c->flags & FI_TAGGED && c->format == FI_CQ_FORMAT_TAGGED,
		/* A truncated message does not use the buffer up. */
		.keep_multi = !(c->flags & FI_MULTI_RECV),
	};
	int count;

	if (answer.has_tag)
		answer.tag = c->entry->tag;
	/* A write with data takes a receive only where it reports that receive's context. */
	if (is_remote_write(c->flags) && !answer.context)
		return 0;
	if (status_of(c) == FI_ECANCELED)
		answer.keep_multi = false;

	count = efa_tp_pending_answer(queue->pending, &answer, found);
	if (!count && c->failed && answer.has_tag) {
		/* Not every error entry has the tag filled in. */
		answer.has_tag = false;
		count = efa_tp_pending_answer(queue->pending, &answer, found);
	} else if (!sent && !received) {
		/* The entry gives no direction. If a send fitted, a receive might have as well. */
		struct efa_tp_pending_op other;

		answer.receive = true;
		answer.keep = count;
		answer.keep_multi |= answer.keep;
		count += efa_tp_pending_answer(queue->pending, &answer, count ? &other : found);
	}
	return count;
}

/* A send's completion says nothing that its start did not. */
static void describe_sent(struct efa_tp_op *op, const struct efa_tp_pending_op *began)
{
	op->flags |= EFA_TP_END_NO_DATA | (began->flags & EFA_TP_TAGGED);
	op->peer = began->peer;
	op->len = began->len;
	op->tag = began->tag;
}

static void describe_received(struct efa_tp_op *op, const struct completion *c,
			      const struct efa_tp_pending_op *began)
{
	bool tagged = began->flags & EFA_TP_TAGGED || c->flags & FI_TAGGED;

	op->flags |= EFA_TP_END_RECV | (tagged ? EFA_TP_TAGGED : 0);
	op->peer = c->source != EFA_TP_NONE32 ? c->source : began->peer;
	if (c->format >= FI_CQ_FORMAT_MSG)
		op->len = c->entry->len;
	if (began->flags & EFA_TP_MULTI_RECV && !(c->flags & FI_MULTI_RECV) && !c->failed)
		op->flags |= EFA_TP_END_OPEN;

	if (c->flags & FI_REMOTE_CQ_DATA)
		op->flags |= EFA_TP_DATA;
	if (c->format >= FI_CQ_FORMAT_DATA && c->flags & FI_REMOTE_CQ_DATA)
		op->data = c->entry->data;
	else if (c->format == FI_CQ_FORMAT_CONTEXT || c->flags & FI_REMOTE_CQ_DATA)
		op->flags |= EFA_TP_END_NO_DATA;

	if (!tagged)
		return;
	/* 1.17 gives an unexpected message its data, but not the flag. */
	if (c->format >= FI_CQ_FORMAT_DATA && !(c->flags & FI_REMOTE_CQ_DATA)) {
		op->flags |= EFA_TP_END_MAYBE_DATA;
		op->data = c->entry->data;
	}
	if (op->op && !began->ignore && !(began->flags & EFA_TP_CLAIM))
		op->tag = began->tag;
	else if (c->format == FI_CQ_FORMAT_TAGGED)
		op->tag = c->entry->tag;
	else
		op->flags |= EFA_TP_END_NO_TAG;
}

/* Threads that spin on one queue write nothing here, once it is set. */
EFA_TP_INLINE void found_nothing(struct efa_tp_queue *queue)
{
	uint64_t idle = EFA_TP_IDLE | efa_tp_load(&efa_tp_load(&queue->receiver)->ops);

	if (efa_tp_load(&queue->idle) != idle)
		efa_tp_store(&queue->idle, idle);
}

/* It lets a reader that has lost events tell that this receive took no message from before. */
static bool is_after_idle(struct efa_tp_queue *queue, const struct efa_tp_ledger *ledger,
			  uint32_t op)
{
	uint64_t idle = efa_tp_load(&queue->idle);

	return idle &&
	       (!op || (ledger == efa_tp_load(&queue->receiver) && (int32_t)(idle - op) >= 0));
}

static bool is_arrival(const struct completion *c, const struct efa_tp_pending_op *began)
{
	return began->kind == EFA_TP_RECV ||
	       (!efa_tp_load(&began->op) && (c->flags & FI_RECV || is_remote_write(c->flags)));
}

static EFA_TP_OUTLINE void report(struct efa_tp_queue *queue, const struct completion *c,
				  const struct efa_tp_pending_op *began, bool guessed)
{
	const struct fi_cq_err_entry *error = (const void *)c->entry;
	struct efa_tp_ledger *ledger = began->ledger;
	struct efa_tp_op op;

	/* Only what the events read: clearing it all takes longer than the rest. */
	op.op = efa_tp_load(&began->op);
	op.kind = began->kind;
	op.len = EFA_TP_NONE64;
	op.flags = guessed ? EFA_TP_END_GUESSED : 0;
	op.tag = op.data = 0;
	if (is_arrival(c, began))
		describe_received(&op, c, began);
	else
		describe_sent(&op, began);
	if (op.flags & EFA_TP_END_RECV && is_after_idle(queue, ledger, op.op))
		op.flags |= EFA_TP_END_AFTER_IDLE;
	if (!ledger) {
		ledger = efa_tp_load(&queue->receiver);
		if (!(op.flags & EFA_TP_END_RECV)) {
			ledger = queue->ledger;
			op.flags |= EFA_TP_END_NO_TAG;
		}
	}

	if (c->failed) {
		op.context = (uintptr_t)error->op_context;
		op.status = error->err;
		op.vendor = error->prov_errno;
		op.overflow = error->olen;
		efa_tp_op_event(op_error, &op, ledger);
	} else if (is_remote_write(c->flags)) {
		efa_tp_op_event(op_remote_write, &op, ledger);
	} else {
		efa_tp_op_event(op_end, &op, ledger);
	}
}

/* A peek leaves its message, and libfabric 2 gives a buffer back with a completion of its own. */
static bool took_message(const struct completion *c, const struct efa_tp_pending_op *began,
			 uint64_t len)
{
	return (began->flags & (EFA_TP_PEEK | EFA_TP_DISCARD)) != EFA_TP_PEEK &&
	       !(c->flags & FI_MULTI_RECV && !len);
}

/* Counts for the endpoint or the queue that report() names. */
static EFA_TP_OUTLINE void tally_end(struct efa_tp_queue *queue, const struct completion *c,
				     const struct efa_tp_pending_op *began)
{
	const struct fi_cq_err_entry *error = (const void *)c->entry;
	bool arrival = is_arrival(c, began);
	struct efa_tp_counters *tally = efa_tp_tally_of(
		began->ledger ?: (arrival ? efa_tp_load(&queue->receiver) : queue->ledger));
	uint32_t peer = arrival && c->source != EFA_TP_NONE32 ? c->source : began->peer;
	uint64_t len = arrival && c->format >= FI_CQ_FORMAT_MSG ? c->entry->len : EFA_TP_NONE64;

	if (!tally)
		return;
	if (c->failed) {
		efa_tp_tally_failed(
			tally,
			&(struct efa_tp_op){ .kind = arrival ? EFA_TP_RECV : began->kind,
					     .peer = peer,
					     .status = error->err,
					     .vendor = error->prov_errno },
			false, c->time);
		if (error->err != FI_ETRUNC || !arrival)
			return;
	}
	if (!arrival) {
		if (began->time)
			efa_tp_tally_done(tally, began, c->time);
	} else if (is_remote_write(c->flags)) {
		efa_tp_tally_arrived(tally, EFA_TP_COUNTERS_REMOTE_WRITE, peer, len, 0, c->time);
	} else if (took_message(c, began, len)) {
		efa_tp_tally_arrived(tally, EFA_TP_RECV, peer, len,
				     began->flags & EFA_TP_MULTI_RECV ? 0 : began->time, c->time);
	}
}

static uint64_t time_to_count(const struct efa_tp_queue *queue)
{
	return efa_tp_load(&queue->tallied) ? efa_tp_now() : 0;
}

EFA_TP_INLINE void completed(struct efa_tp_queue *queue, const struct completion *c)
{
	/* An operation that is not in the table is 0, and has nothing known about it. */
	struct efa_tp_pending_op began = { .peer = EFA_TP_NONE32, .len = EFA_TP_NONE64 };
	int candidates = look_up(queue, c, &began);
	bool is_summed = efa_tp_unlikely(began.flags & EFA_TP_PEEK) &&
			 efa_tp_peek_ended(queue->pending, &began, status_of(c));

	if (!is_summed && (efa_tracepoint_enabled(op_end) || efa_tracepoint_enabled(op_error) ||
			   efa_tracepoint_enabled(op_remote_write)))
		report(queue, c, &began, candidates > 1);
	if (c->time)
		tally_end(queue, c, &began);
	efa_tp_store(&queue->idle, 0);
}

static EFA_TP_OUTLINE void entries_read(struct efa_tp_queue *queue, const char *entries,
					ssize_t count, const fi_addr_t *sources)
{
	struct completion c = { .format = queue->info.format, .time = time_to_count(queue) };

	if (efa_tp_load(&queue->domain->user_ids))
		sources = NULL;
	efa_tp_pending_moved(queue->pending);
	efa_tp_poll_found(&queue->domain->polling);
	for (ssize_t i = 0; i < count; i++) {
		c.entry = (const void *)(entries + i * entry_sizes[c.format]);
		c.flags = c.format >= FI_CQ_FORMAT_MSG ? c.entry->flags : 0;
		c.source = sources ? efa_tp_peer(sources[i]) : EFA_TP_NONE32;
		completed(queue, &c);
	}
}

/* The body of a wrapper: calls `function` of the provider's table. */
#define POLL(blocks, sources, function, cq, buf, ...)                                      \
	do {                                                                               \
		struct efa_tp_queue *queue = efa_tp_record_of(&(cq)->fid, efa_tp_queue);   \
		const struct fi_ops_cq *real = efa_tp_real(queue->ops, fi_ops_cq);         \
		ssize_t ret;                                                               \
                                                                                           \
		if (!efa_tp_enter())                                                       \
			return real->function(cq, buf, __VA_ARGS__);                       \
		efa_tp_poll_began(&queue->domain->polling, queue->domain->ledger, blocks); \
		efa_tp_pending_polled(queue->pending, blocks);                             \
		ret = real->function(cq, buf, __VA_ARGS__);                                \
		if (blocks)                                                                \
			efa_tp_pending_woken(queue->pending);                              \
		if (ret > 0)                                                               \
			entries_read(queue, buf, ret, sources);                            \
		else if (ret == -FI_EAGAIN && count && efa_tracepoint_enabled(op_end))     \
			found_nothing(queue);                                              \
		efa_tp_poll_ended(&queue->domain->polling, blocks);                        \
		efa_tp_leave(&efa_tp_call);                                                \
		return ret;                                                                \
	} while (0)

static ssize_t cq_read(struct fid_cq *cq, void *buf, size_t count)
{
	POLL(false, NULL, read, cq, buf, count);
}

static ssize_t cq_readfrom(struct fid_cq *cq, void *buf, size_t count, fi_addr_t *sources)
{
	POLL(false, sources, readfrom, cq, buf, count, sources);
}

static ssize_t cq_sread(struct fid_cq *cq, void *buf, size_t count, const void *cond, int timeout)
{
	POLL(true, NULL, sread, cq, buf, count, cond, timeout);
}

static ssize_t cq_sreadfrom(struct fid_cq *cq, void *buf, size_t count, fi_addr_t *sources,
			    const void *cond, int timeout)
{
	POLL(true, sources, sreadfrom, cq, buf, count, sources, cond, timeout);
}

static ssize_t cq_readerr(struct fid_cq *cq, struct fi_cq_err_entry *buf, uint64_t flags)
{
	struct efa_tp_queue *queue = efa_tp_record_of(&cq->fid, efa_tp_queue);
	bool outermost;
	ssize_t ret = efa_tp_outermost(outermost,
				       efa_tp_real(queue->ops, fi_ops_cq)->readerr(cq, buf, flags));

	if (!outermost || ret <= 0)
		return ret;
	/* An error entry starts like a tagged one, whatever the queue's format. */
	completed(queue, &(struct completion){ (const void *)buf, FI_CQ_FORMAT_TAGGED, buf->flags,
					       EFA_TP_NONE32, true, time_to_count(queue) });
	if (!efa_tp_is_benign_status(buf->err))
		efa_tp_recorder_error();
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
