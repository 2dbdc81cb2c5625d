/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the runtime of each process and endpoint, and asks it what tags and operations mean. */

#ifndef RUNTIME_RUNTIMES_H
#define RUNTIME_RUNTIMES_H

#include "model/runtime/runtime.h"

/* By process.runtime, and ended by NULL. The first may be any MPI, and knows no tags. */
extern const struct runtime *const runtimes[];

/* Collective. Sets `runtime` in each process and endpoint. */
void runtimes_detect(struct job *job, unsigned int threads);

static inline const struct runtime *runtime_of(const struct process *process)
{
	return runtimes[process->runtime];
}

/* A process may use several runtimes, such as MPI and NCCL, each on endpoints of its own. */
static inline const struct runtime *endpoint_runtime(const struct endpoint *endpoint)
{
	return runtimes[endpoint->runtime ?: process_of(endpoint)->runtime];
}

static inline enum op_role op_role(const struct op *op)
{
	const struct runtime *runtime = endpoint_runtime(op->endpoint);

	return runtime->role_of ? runtime->role_of(op) : ROLE_DATA;
}

/* The role of the message's send. */
static inline enum op_role message_role(const struct message *message)
{
	return op_role(&(struct op){
		message->src, message->dst, .tag = message->tag, .bytes = message->bytes,
		.flags = (message->tagged ? FLAG_TAGGED : 0) | (message->has_data ? FLAG_DATA : 0),
		.kind = message->protocol == PROTOCOL_WRITE ? OP_WRITE : OP_SEND });
}

/* Counters do not have the flags, so an operation is taken for data if its endpoint allows. */
static inline enum op_role counted_role(const struct endpoint *endpoint, enum op_kind kind,
					uint64_t count, uint64_t bytes)
{
	uint16_t flags = endpoint->runtime ? FLAG_DATA | FLAG_TAGGED : 0;

	return op_role(&(struct op){ endpoint, .bytes = count ? bytes / count : NO_SIZE,
				     .flags = flags, .kind = kind });
}

/* Whether the operation sends, reads or writes the application's data. */
static inline bool op_moves_data(const struct op *op)
{
	return (op->kind == OP_SEND || op->kind == OP_READ || op->kind == OP_WRITE) &&
	       op_role(op) == ROLE_DATA;
}

/* The length of such an operation without the runtime's header, or NO_SIZE. */
static inline uint64_t op_data_bytes(const struct op *op)
{
	return op->kind == OP_SEND && op->bytes != NO_SIZE ?
		       op->bytes - MIN(op->bytes, op->endpoint->header_size) :
		       op->bytes;
}

/*
 * Whether the runtime keeps all of the endpoint's untagged receives posted for whatever may come.
 * FI_MULTI_RECV buffers beside the application's receives do not count.
 */
static inline bool has_standing_buffers(const struct endpoint *endpoint)
{
	return op_role(&(struct op){ endpoint, .kind = OP_RECV }) == ROLE_STANDING;
}

/* Each falls back on the generic runtime. The advice is NULL if that has none either. */
const char *runtime_advice(const struct runtime *runtime, enum advice_topic topic);
struct runtime_text runtime_name_message(const struct runtime *runtime, uint64_t tag);
struct runtime_text runtime_name_tag_bits(const struct runtime *runtime, uint64_t bits);

/* What the tag means to the process's runtime. */
struct tag_info tag_info_of(const struct process *process, uint64_t tag);

/* The same, but only where the operation or the message shows that the runtime's layout applies. */
struct tag_info op_tag_info(const struct op *op);
struct tag_info message_tag_info(const struct message *message);

static inline bool tag_is_collective(const struct process *process, uint64_t tag)
{
	return tag_info_of(process, tag).is_collective;
}

/* Whether the runtime posted this receive to learn that the peer has matched one of its sends. */
static inline bool op_awaits_ack(const struct op *op)
{
	return op->kind == OP_RECV && tag_info_of(process_of(op->endpoint), op->tag).is_ssend_ack;
}

/* The same, or the send itself is pending. */
static inline bool op_awaits_match(const struct op *op)
{
	return op_awaits_ack(op) || (op->kind == OP_SEND && op->flags & FLAG_DATA &&
				     tag_info_of(process_of(op->endpoint), op->tag).is_ssend);
}

#endif /* RUNTIME_RUNTIMES_H */
