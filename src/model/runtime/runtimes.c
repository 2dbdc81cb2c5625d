/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list of runtimes. */

#include "config.h"

#include "model/runtime/runtimes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/runtime/any_mpi.h"
#include "model/runtime/aws_ofi_nccl.h"
#include "model/runtime/mpich.h"
#include "model/runtime/nixl.h"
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

static bool has_no_mpi(const struct process *process)
{
	return process->mpi.is_known && process->mpi.library == EFA_TP_MPI_LIBRARY_NONE;
}

/* A program that calls libfabric itself, or through a library that is not recognised. */
static const struct runtime generic_runtime = {
	.is_used_by = has_no_mpi,
	.advice[ADVICE_POLL] = "poll while computing, or give libfabric a progress thread",
	.advice[ADVICE_DEADLOCK] = "post the receives and start the sends before any wait",
	.advice[ADVICE_NEAR_MISS] = "make the send and the receive agree in tag and source",
	.advice[ADVICE_ABSENT_PEER] = "the one that is waited for has not made the matching call",
	.advice[ADVICE_SLOW_RANK] =
		"balance the work, and check that it has a CPU and a GPU to itself",
	.advice[ADVICE_LATE_SEND] =
		"profile what it does before those sends, and move work from it to others",
	.advice[ADVICE_LATE_RECV] = "post the receives earlier, before computing",
	.advice[ADVICE_STANDSTILL] =
		"see where the ranks are, and whether they agree on what comes next",
	.user_tag_bits = UINT64_MAX,
};

/* A process that may use some MPI library. Most do, so the advice mentions MPI. */
static const struct runtime maybe_mpi_runtime = {
	MPI_ADVICE,
	/* An older trace does not show Open MPI under every launcher. */
	.protocol_tag_bits = OPEN_MPI_SSEND_BIT,
	.user_tag_bits = UINT64_MAX,
};

const struct runtime *const runtimes[] = {
	&maybe_mpi_runtime, &open_mpi_runtime,	&mpich_4_0_runtime,
	&mpich_4_2_runtime, &nccl_rdma_runtime, &nccl_sendrecv_runtime,
	&nixl_runtime,	    &generic_runtime,	NULL,
};

/* A process whose endpoints have all been recognised uses no MPI on them, whatever started it. */
static void adopt_runtime_of_endpoints(struct job *job)
{
	bool *has_other = memory_zalloc(job->process_count + 1, sizeof(*has_other));

	for_each(endpoint, job->endpoints, job->endpoint_count)
		has_other[process_of(*endpoint)->number] |= !(*endpoint)->runtime;
	for_each(endpoint, job->endpoints, job->endpoint_count) {
		uint32_t number = process_of(*endpoint)->number;

		if (number && !has_other[number])
			job->processes[number - 1]->runtime = (*endpoint)->runtime;
	}
	free(has_other);
}

void runtimes_detect(struct job *job, unsigned int threads)
{
	struct ep_profile *profiles = profiles_read(job, threads);

	for (uint8_t i = 1; runtimes[i]; i++) {
		if (runtimes[i]->recognise)
			runtimes[i]->recognise(job, profiles, i);
		for_each(process, job->processes, runtimes[i]->is_used_by ? job->process_count : 0)
			if (!(*process)->runtime && runtimes[i]->is_used_by(*process))
				(*process)->runtime = i;
	}
	adopt_runtime_of_endpoints(job);
	free(profiles);
}

const char *runtime_advice(const struct runtime *runtime, enum advice_topic topic)
{
	return runtime->advice[topic] ?: generic_runtime.advice[topic];
}

struct runtime_text runtime_name_message(const struct runtime *runtime, uint64_t tag)
{
	return (runtime->name_message ?: name_message)(tag);
}

struct runtime_text runtime_name_tag_bits(const struct runtime *runtime, uint64_t bits)
{
	return (runtime->name_tag_bits ?: name_tag_bits)(bits);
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
	return op->peer && !op->peer->runtime ?
		       info_of_send(process_of(op->peer), op->tag,
				    op->kind == OP_RECV || op->flags & FLAG_DATA) :
		       (struct tag_info){ 0 };
}

struct tag_info message_tag_info(const struct message *message)
{
	return message->tagged && !message->src->runtime ?
		       info_of_send(process_of(message->src), message->tag, message->has_data) :
		       (struct tag_info){ 0 };
}
