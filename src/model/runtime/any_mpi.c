/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tells whether a library is in use, and words MPI's tags. */

#include "config.h"

#include "model/runtime/any_mpi.h"

#include <stdio.h>

/* A program may get the library through a dependency. Where calls are traced, any gives the rank.
 */
bool uses_mpi_library(const struct process *process, enum efa_tp_mpi_library library)
{
	return process->mpi.library == library &&
	       (process->mpi.size || process->mpi.calls != EFA_TP_MPI_TRACED);
}

struct runtime_text mpi_name_message(struct tag_info info)
{
	struct runtime_text name;

	if (info.collective)
		snprintf(name.text, sizeof(name.text), "a message of %s", info.collective);
	else
		snprintf(name.text, sizeof(name.text),
			 info.is_collective ? "a collective's message (tag %d)" : "MPI tag %d",
			 info.mpi_tag);
	return name;
}

struct runtime_text mpi_name_send(const char *call, struct tag_info info)
{
	struct runtime_text name;

	snprintf(name.text, sizeof(name.text), "%s with tag %d", call, info.mpi_tag);
	return name;
}

struct runtime_text mpi_name_tag_bits(uint64_t bits)
{
	return (uint32_t)bits ? (struct runtime_text){ "the tag" } :
				(struct runtime_text){ "the communicator" };
}
