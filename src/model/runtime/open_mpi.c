/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * With the tag layout that Open MPI chooses on EFA, the low 32 bits of a tag are the MPI tag, the
 * next two belong to the protocol of MPI_Ssend(), and the rest identify the communicator. The
 * source rank is sent as remote CQ data (FI_REMOTE_CQ_DATA), except in an acknowledgement.
 */

#include "config.h"

#include "model/runtime/open_mpi.h"

#include "model/runtime/any_mpi.h"

#define SSEND_ACK_BIT (UINT64_C(1) << 33)

/* collectives[i] has this tag minus i. Lower tags differ between Open MPI's releases. */
#define FIRST_COLLECTIVE_TAG (-10)

static const char *const collectives[] = {
	"MPI_Allgather", "MPI_Allgatherv", "MPI_Allreduce",	 "MPI_Alltoall", "MPI_Alltoallv",
	"MPI_Alltoallw", "MPI_Barrier",	   "MPI_Bcast",		 "MPI_Exscan",	 "MPI_Gather",
	"MPI_Gatherv",	 "MPI_Reduce",	   "MPI_Reduce_scatter",
};

/* An older trace shows only the launcher. */
static bool is_used_by(const struct process *process)
{
	if (process->mpi.is_known)
		return uses_mpi_library(process, EFA_TP_MPI_LIBRARY_OPEN_MPI);
	return !strncmp(process->rank_source, "OMPI_", strlen("OMPI_"));
}

static struct tag_info decode_tag(uint64_t tag)
{
	uint32_t collective = (uint32_t)FIRST_COLLECTIVE_TAG - (uint32_t)tag;

	return (struct tag_info){
		.is_mpi = true,
		.mpi_tag = (int32_t)tag,
		.is_collective = (int32_t)tag < 0,
		.collective = collective < COUNT_OF(collectives) ? collectives[collective] : NULL,
		.is_ssend = tag & OPEN_MPI_SSEND_BIT,
		.is_ssend_ack = tag & SSEND_ACK_BIT,
	};
}

static struct runtime_text name_message(uint64_t tag)
{
	return mpi_name_message(decode_tag(tag));
}

static struct runtime_text name_acked_send(const struct op *op)
{
	return mpi_name_send("MPI_Ssend", decode_tag(op->tag));
}

static enum op_role role_of(const struct op *op)
{
	return op->kind == OP_SEND && op->flags & FLAG_TAGGED && op->tag & SSEND_ACK_BIT ?
		       ROLE_CONTROL :
		       ROLE_DATA;
}

const struct runtime open_mpi_runtime = {
	.name = "Open MPI",
	.is_used_by = is_used_by,
	.role_of = role_of,
	.decode_tag = decode_tag,
	.name_message = name_message,
	.name_acked_send = name_acked_send,
	.name_tag_bits = mpi_name_tag_bits,
	MPI_ADVICE,
	.advice[ADVICE_IDLE_PEER] =
		"the one that is waited for may have left its loop early, and be in MPI_Finalize",
	.separates_traffic = true,
	.sends_rank_as_data = true,
	.protocol_tag_bits = OPEN_MPI_SSEND_BIT,
	.user_tag_bits = INT32_MAX,
};
