/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * With the tag layout that MPICH chooses on EFA, the low 31 bits of a tag are the MPI tag. The next
 * 20 are the communicator's context ID, which is odd for a collective. The rest belong to MPICH's
 * protocols. The source rank is sent as remote CQ data, except in an acknowledgement.
 *
 * Untagged messages are active messages, as for one-sided calls. They arrive in 8 FI_MULTI_RECV
 * buffers. Traffic within a node does not pass libfabric.
 */

#include "config.h"

#include "model/runtime/mpich.h"

#include "model/runtime/any_mpi.h"

#define COLLECTIVE_BIT (UINT64_C(1) << 31)
#define PROTOCOL_SHIFT 51
/* Answers an MPI_Ssend(), or the request to send a message by MPICH's own rendezvous. */
#define ACK_BIT (UINT64_C(1) << PROTOCOL_SHIFT)
/*
 * Every receive ignores these two bits. The lower one alone marks an MPI_Ssend(), and the higher
 * one a very long message. Any other protocol bit marks a message of MPICH's own.
 */
#define MARKS_4_0 (UINT64_C(0x0C) << PROTOCOL_SHIFT)
#define MARKS_4_2 (UINT64_C(0x18) << PROTOCOL_SHIFT)
/* Connects processes, or flushes a connection in MPI_Finalize(). */
#define CONNECTION_BIT (UINT64_C(2) << PROTOCOL_SHIFT)

/* By tag. A nonblocking collective takes a higher tag, which does not show its kind. */
static const char *const collectives[] = {
	[1] = "MPI_Barrier",
	[2] = "MPI_Bcast",
	[3] = "MPI_Gather",
	[4] = "MPI_Gatherv",
	[5] = "MPI_Scatter",
	[6] = "MPI_Scatterv",
	[7] = "MPI_Allgather",
	[8] = "MPI_Allgatherv",
	[9] = "MPI_Alltoall",
	[10] = "MPI_Alltoallv",
	[11] = "MPI_Reduce",
	[14] = "MPI_Allreduce",
	[17] = "MPI_Reduce_scatter",
	[20] = "MPI_Scan",
	[24] = "MPI_Exscan",
	[25] = "MPI_Alltoallw",
	[28] = "MPI_Reduce_scatter_block",
};

static bool is_mpich(const struct process *process, unsigned int first, unsigned int last)
{
	return uses_mpi_library(process, EFA_TP_MPI_LIBRARY_MPICH) &&
	       process->mpi.mpich_version >= first && process->mpi.mpich_version <= last;
}

/* A collective's tag is negated, since the MPI tag is negative for one under every library. */
static struct tag_info decode(uint64_t tag, uint64_t marks)
{
	int32_t mpi_tag = (int32_t)(tag & INT32_MAX);
	bool is_collective = tag & COLLECTIVE_BIT;

	if ((tag & ~(marks | ACK_BIT)) >> PROTOCOL_SHIFT)
		return (struct tag_info){ 0 };
	return (struct tag_info){
		.is_mpi = true,
		.mpi_tag = is_collective ? -MAX(mpi_tag, 1) : mpi_tag,
		.is_collective = is_collective,
		.collective = is_collective && (size_t)mpi_tag < COUNT_OF(collectives) ?
				      collectives[mpi_tag] :
				      NULL,
		.is_ssend = (tag & marks) == (marks & -marks),
		.is_ssend_ack = tag & ACK_BIT,
	};
}

static struct runtime_text name(struct tag_info info)
{
	return info.is_mpi ? mpi_name_message(info) :
			     (struct runtime_text){ "a message of MPICH's own" };
}

/* The answer to a rendezvous has a header, and that to an MPI_Ssend() is empty. */
static struct runtime_text name_acked_send(const struct op *op)
{
	struct tag_info info = decode(op->tag, MARKS_4_0 | MARKS_4_2);

	if (info.is_collective)
		return (struct runtime_text){ "send in a collective" };
	return mpi_name_send(op->kind == OP_RECV && op->bytes ? "send" : "MPI_Ssend", info);
}

static enum op_role role_of(const struct op *op)
{
	if (op->kind == OP_RECV && op->flags & FLAG_MULTI_RECV)
		return ROLE_STANDING;
	return op->kind == OP_SEND && op->flags & FLAG_TAGGED &&
			       op->tag & (ACK_BIT | CONNECTION_BIT) ?
		       ROLE_CONTROL :
		       ROLE_DATA;
}

#define DEFINE_MPICH(release, first_version, last_version)                         \
	static bool is_used_by_##release(const struct process *process)            \
	{                                                                          \
		return is_mpich(process, first_version, last_version);             \
	}                                                                          \
	static struct tag_info decode_tag_##release(uint64_t tag)                  \
	{                                                                          \
		return decode(tag, MARKS_##release);                               \
	}                                                                          \
	static struct runtime_text name_message_##release(uint64_t tag)            \
	{                                                                          \
		return name(decode(tag, MARKS_##release));                         \
	}                                                                          \
	const struct runtime mpich_##release##_runtime = {                         \
		.name = "MPICH",                                                   \
		.is_used_by = is_used_by_##release,                                \
		.role_of = role_of,                                                \
		.decode_tag = decode_tag_##release,                                \
		.name_message = name_message_##release,                            \
		.name_acked_send = name_acked_send,                                \
		.name_tag_bits = mpi_name_tag_bits,                                \
		MPI_ADVICE,                                                        \
		.advice[ADVICE_IDLE_PEER] =                                        \
			("the one that is waited for may itself wait, for a rank " \
			 "of its own node or in a one-sided call"),                \
		.separates_traffic = true,                                         \
		.sends_rank_as_data = true,                                        \
		.protocol_tag_bits = MARKS_##release,                              \
		.user_tag_bits = INT32_MAX,                                        \
	}

DEFINE_MPICH(4_0, 400, 401);
DEFINE_MPICH(4_2, 402, 599);
