/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds each process's runtime, and asks it what a tag means. */

#ifndef RUNTIME_RUNTIMES_H
#define RUNTIME_RUNTIMES_H

#include "model/runtime/runtime.h"
#include "model/sink/records.h"

/* By process.runtime, and ended by NULL. The first is the generic one, which knows no tags. */
extern const struct runtime *const runtimes[];

/* Sets `runtime` in each process. */
void runtimes_detect(struct job *job);

static inline const struct runtime *runtime_of(const struct process *process)
{
	return runtimes[process->runtime];
}

/* Returns NULL if neither the process's runtime nor the generic one has advice on the topic. */
const char *runtime_advice(const struct process *process, enum advice_topic topic);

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

#endif /* RUNTIME_RUNTIMES_H */
