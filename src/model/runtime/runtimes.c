/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list of runtimes. */

#include "config.h"

#include "model/runtime/runtimes.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/runtime/open_mpi.h"

/* A larger tag probably consists of bit fields, and is shown in hexadecimal. */
#define DECIMAL_TAG_MAX 1000000

static struct runtime_text name_message(uint64_t tag)
{
	struct runtime_text name;

	snprintf(name.text, sizeof(name.text),
		 tag <= DECIMAL_TAG_MAX ? "tag %" PRIu64 : "tag 0x%" PRIX64, tag);
	return name;
}

static struct runtime_text name_tag_bits(uint64_t bits)
{
	struct runtime_text name;

	snprintf(name.text, sizeof(name.text), "the tag's bits 0x%" PRIX64, bits);
	return name;
}

/* Most jobs whose runtime is not recognised use some MPI library, so the advice mentions MPI. */
static const struct runtime generic_runtime = {
	.name_message = name_message,
	.name_tag_bits = name_tag_bits,
	.advice[ADVICE_POLL] =
		"poll while computing, as with MPI_Test(), or give libfabric a progress thread",
	.advice[ADVICE_DEADLOCK] = "post the receives before any wait, or use MPI_Sendrecv; "
				   "call collectives in the same order on all ranks",
	.advice[ADVICE_NEAR_MISS] =
		"make the send and the receive agree in tag, source and communicator",
	/* Open MPI is not recognised under every launcher, so its bit is ignored here too. */
	.protocol_tag_bits = OPEN_MPI_SSEND_BIT,
	.user_tag_bits = UINT64_MAX,
};

const struct runtime *const runtimes[] = { &generic_runtime, &open_mpi_runtime, NULL };

void runtimes_detect(struct job *job)
{
	for_each(process, job->processes, job->process_count)
		for (size_t i = 1; runtimes[i] && !(*process)->runtime; i++)
			if (runtimes[i]->is_used_by(*process))
				(*process)->runtime = i;
}

const char *runtime_advice(const struct process *process, enum advice_topic topic)
{
	return runtime_of(process)->advice[topic] ?: generic_runtime.advice[topic];
}

struct tag_info tag_info_of(const struct process *process, uint64_t tag)
{
	const struct runtime *runtime = runtime_of(process);

	return runtime->decode_tag ? runtime->decode_tag(tag) : (struct tag_info){ 0 };
}

/* Without remote CQ data, a runtime that sends the rank as data uses another tag layout. */
static struct tag_info info_of_send(const struct process *process, uint64_t tag, bool has_data)
{
	return has_data || !runtime_of(process)->sends_rank_as_data ? tag_info_of(process, tag) :
								      (struct tag_info){ 0 };
}

struct tag_info op_tag_info(const struct op *op)
{
	return op->peer ? info_of_send(process_of(op->peer), op->tag,
				       op->kind == OP_RECV || op->flags & FLAG_DATA) :
			  (struct tag_info){ 0 };
}

struct tag_info message_tag_info(const struct message *message)
{
	return message->tagged ?
		       info_of_send(process_of(message->src), message->tag, message->has_data) :
		       (struct tag_info){ 0 };
}
