/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A signature has one letter for each argument of the C function:
 *
 * b	a buffer that may be MPI_IN_PLACE	c	the communicator or window
 * n N	a count, and a second one		x	a pointer to the one that is freed
 * v V	an array of counts, and a second one	o w	the new communicator, or window
 * t T	a datatype, and a second one		q	the new request
 * p g	the peer or root, and the tag		k Q	the number of requests, and their array
 * P G	those of the send of an MPI_Sendrecv	s	one status
 * l	the type of a lock			f	an int that stays 0 if nothing was found
 * -	any other argument
 */

#include "mpi/functions.h"

#include <string.h>

#include "ipc/mpi_table.h"

#define FUNCTION(name_, signature_, kind_, blocking_, bytes_, action_)              \
	{                                                                           \
		.name = name_, .signature = signature_, .kind = EFA_TP_MPI_##kind_, \
		.blocking = blocking_, .bytes = EFA_TP_BYTES_##bytes_,              \
		.action = EFA_TP_ACTION_##action_                                   \
	}
#define BLOCKING(name, signature, kind, bytes) FUNCTION(name, signature, kind, true, bytes, NONE)
#define IMMEDIATE(name, signature, kind, bytes) FUNCTION(name, signature, kind, false, bytes, NONE)
/* A function, and its variant that returns a request. */
#define PAIR(name, immediate, signature, kind, bytes) \
	BLOCKING(name, signature, kind, bytes), IMMEDIATE(immediate, signature "q", kind, bytes)
#define COLLECTIVE(name, immediate, signature, bytes) \
	PAIR(name, immediate, signature, COLLECTIVE, bytes)
#define PERSISTENT(name, kind) FUNCTION(name, "-ntpgcq", kind, false, COUNT, PERSISTENT)
#define CREATES(name, signature, action) FUNCTION(name, signature, COLLECTIVE, true, NONE, action)
#define RMA(name, with_request, signature) \
	IMMEDIATE(name, signature, RMA, COUNT), IMMEDIATE(with_request, signature "q", RMA, COUNT)

static struct efa_tp_mpi_function functions[] = {
	FUNCTION("Comm_rank", "--", OTHER, true, NONE, QUERY),
	FUNCTION("Comm_size", "--", OTHER, true, NONE, QUERY),
	BLOCKING("Finalize", "", FINALIZE, NONE),

	PAIR("Send", "Isend", "-ntpgc", SEND, COUNT),
	PAIR("Bsend", "Ibsend", "-ntpgc", SEND, COUNT),
	PAIR("Rsend", "Irsend", "-ntpgc", SEND, COUNT),
	PAIR("Ssend", "Issend", "-ntpgc", SSEND, COUNT),
	BLOCKING("Recv", "-ntpgcs", RECV, COUNT),
	IMMEDIATE("Irecv", "-ntpgcq", RECV, COUNT),
	BLOCKING("Mrecv", "-nt--", RECV, COUNT),
	IMMEDIATE("Imrecv", "-nt-q", RECV, COUNT),
	BLOCKING("Sendrecv", "-NTPG-ntpgcs", SENDRECV, COUNT),
	IMMEDIATE("Isendrecv", "-NTPG-ntpgcq", SENDRECV, COUNT),
	BLOCKING("Sendrecv_replace", "-ntPGpgcs", SENDRECV, COUNT),
	IMMEDIATE("Isendrecv_replace", "-ntPGpgcq", SENDRECV, COUNT),
	BLOCKING("Probe", "pgcs", PROBE, NONE),
	IMMEDIATE("Iprobe", "pgcfs", PROBE, NONE),
	BLOCKING("Mprobe", "pgc-s", PROBE, NONE),
	IMMEDIATE("Improbe", "pgcf-s", PROBE, NONE),
	PERSISTENT("Send_init", SEND),
	PERSISTENT("Bsend_init", SEND),
	PERSISTENT("Rsend_init", SEND),
	PERSISTENT("Ssend_init", SSEND),
	PERSISTENT("Recv_init", RECV),
	IMMEDIATE("Start", "Q", OTHER, REQUESTS),
	IMMEDIATE("Startall", "kQ", OTHER, REQUESTS),

	BLOCKING("Wait", "Qs", WAIT, NONE),
	BLOCKING("Waitall", "kQ-", WAIT, NONE),
	FUNCTION("Waitany", "kQ-s", WAIT, true, NONE, WAIT_ANY),
	FUNCTION("Waitsome", "kQ---", WAIT, true, NONE, WAIT_ANY),
	IMMEDIATE("Test", "Qfs", WAIT, NONE),
	IMMEDIATE("Testall", "kQf-", WAIT, NONE),
	FUNCTION("Testany", "kQ-fs", WAIT, false, NONE, WAIT_ANY),
	FUNCTION("Testsome", "kQf--", WAIT, false, NONE, WAIT_ANY),

	COLLECTIVE("Barrier", "Ibarrier", "c", NONE),
	COLLECTIVE("Bcast", "Ibcast", "-ntpc", COUNT),
	COLLECTIVE("Reduce", "Ireduce", "--nt-pc", COUNT),
	COLLECTIVE("Allreduce", "Iallreduce", "--nt-c", COUNT),
	COLLECTIVE("Scan", "Iscan", "--nt-c", COUNT),
	COLLECTIVE("Exscan", "Iexscan", "--nt-c", COUNT),
	COLLECTIVE("Gather", "Igather", "bnt-NTpc", OWN),
	COLLECTIVE("Gatherv", "Igatherv", "bnt-V-Tpc", OWN),
	COLLECTIVE("Scatter", "Iscatter", "-NTbntpc", OWN),
	COLLECTIVE("Scatterv", "Iscatterv", "-V-Tbntpc", OWN),
	COLLECTIVE("Allgather", "Iallgather", "bnt-NTc", OWN),
	COLLECTIVE("Allgatherv", "Iallgatherv", "bnt-V-Tc", OWN),
	COLLECTIVE("Alltoall", "Ialltoall", "----ntc", EACH),
	COLLECTIVE("Alltoallv", "Ialltoallv", "bv-t-V-Tc", SUM),
	COLLECTIVE("Alltoallw", "Ialltoallw", "bv-t-V-Tc", SUM_TYPES),
	COLLECTIVE("Reduce_scatter", "Ireduce_scatter", "--vt-c", SUM),
	COLLECTIVE("Reduce_scatter_block", "Ireduce_scatter_block", "--nt-c", EACH),
	COLLECTIVE("Neighbor_allgather", "Ineighbor_allgather", "-nt---c", COUNT),
	COLLECTIVE("Neighbor_allgatherv", "Ineighbor_allgatherv", "-nt----c", COUNT),
	COLLECTIVE("Neighbor_alltoall", "Ineighbor_alltoall", "------c", UNKNOWN),
	COLLECTIVE("Neighbor_alltoallv", "Ineighbor_alltoallv", "--------c", UNKNOWN),
	COLLECTIVE("Neighbor_alltoallw", "Ineighbor_alltoallw", "--------c", UNKNOWN),

	CREATES("Comm_dup", "co", COPY),
	CREATES("Comm_dup_with_info", "c-o", COPY),
	FUNCTION("Comm_idup", "coq", COLLECTIVE, false, NONE, COPY),
	FUNCTION("Comm_idup_with_info", "c-oq", COLLECTIVE, false, NONE, COPY),
	CREATES("Comm_create", "c-o", SUBSET),
	CREATES("Comm_split", "c--o", SUBSET),
	CREATES("Comm_split_type", "c---o", SUBSET),
	CREATES("Cart_create", "c----o", SUBSET),
	CREATES("Cart_sub", "c-o", SUBSET),
	CREATES("Graph_create", "c----o", SUBSET),
	CREATES("Dist_graph_create", "c-------o", SUBSET),
	CREATES("Dist_graph_create_adjacent", "c--------o", SUBSET),
	CREATES("Intercomm_create", "c----o", NONE),
	FUNCTION("Comm_create_group", "c-go", OTHER, true, NONE, GROUP),
	FUNCTION("Intercomm_merge", "--o", OTHER, true, NONE, MERGE),
	FUNCTION("Comm_free", "x", OTHER, true, NONE, FREE),
	FUNCTION("Comm_disconnect", "x", OTHER, true, NONE, FREE),

	CREATES("Win_create", "----cw", COPY),
	CREATES("Win_allocate", "---c-w", COPY),
	CREATES("Win_allocate_shared", "---c-w", COPY),
	CREATES("Win_create_dynamic", "-cw", COPY),
	FUNCTION("Win_free", "x", COLLECTIVE, true, NONE, FREE),
	BLOCKING("Win_fence", "-c", COLLECTIVE, NONE),
	RMA("Put", "Rput", "-ntp---c"),
	RMA("Get", "Rget", "-ntp---c"),
	RMA("Accumulate", "Raccumulate", "-ntp----c"),
	RMA("Get_accumulate", "Rget_accumulate", "----ntp----c"),
	IMMEDIATE("Fetch_and_op", "--tp--c", RMA, COUNT),
	IMMEDIATE("Compare_and_swap", "---tp-c", RMA, COUNT),
	BLOCKING("Win_lock", "lp-c", LOCK, NONE),
	BLOCKING("Win_lock_all", "-c", LOCK, NONE),
	FUNCTION("Win_unlock", "pc", SYNC, true, NONE, UNLOCK),
	FUNCTION("Win_unlock_all", "c", SYNC, true, NONE, UNLOCK),
	BLOCKING("Win_flush", "pc", SYNC, NONE),
	BLOCKING("Win_flush_all", "c", SYNC, NONE),
	BLOCKING("Win_flush_local", "pc", SYNC, NONE),
	BLOCKING("Win_flush_local_all", "c", SYNC, NONE),
	BLOCKING("Win_post", "--c", SYNC, NONE),
	BLOCKING("Win_start", "--c", SYNC, NONE),
	BLOCKING("Win_complete", "c", SYNC, NONE),
	BLOCKING("Win_wait", "c", SYNC, NONE),
	IMMEDIATE("Win_test", "cf", SYNC, NONE),
};

_Static_assert(efa_tp_array_size(functions) <= EFA_TP_MPI_FUNCTIONS_MAX,
	       "each function needs a site of its own");

static uint8_t position(const char *signature, char letter)
{
	const char *found = strchr(signature, letter);

	return found ? found - signature + 1 : 0;
}

static void parse_signature(struct efa_tp_mpi_function *function)
{
	const char *letters = function->signature;

	function->arity = strlen(letters);
	function->at = (struct efa_tp_mpi_positions){
		.buffer = position(letters, 'b'),
		.count = position(letters, 'n'),
		.counts = position(letters, 'v'),
		.type = position(letters, 't'),
		.other_count = position(letters, 'N'),
		.other_counts = position(letters, 'V'),
		.other_type = position(letters, 'T'),
		.peer = position(letters, 'p'),
		.tag = position(letters, 'g'),
		.dest = position(letters, 'P'),
		.send_tag = position(letters, 'G'),
		.lock_type = position(letters, 'l'),
		.comm = position(letters, 'c'),
		.freed = position(letters, 'x'),
		.new_comm = position(letters, 'o'),
		.new_window = position(letters, 'w'),
		.new_request = position(letters, 'q'),
		.request_count = position(letters, 'k'),
		.requests = position(letters, 'Q'),
		.status = position(letters, 's'),
		.flag = position(letters, 'f'),
	};
}

static bool is_fortran_suffix(const char *suffix)
{
	static const char *const suffixes[] = { "_",	   "__",	  "_f08_",
						"_f08ts_", "_f08_large_", "_f08ts_large_" };

	for (size_t i = 0; i < efa_tp_array_size(suffixes); i++)
		if (!strcmp(suffix, suffixes[i]))
			return true;
	return false;
}

/* `rest` is the symbol after its prefix. It avoids strncasecmp(), which depends on the locale. */
static bool is_variant_of(const char *name, const char *rest, bool is_fortran,
			  enum efa_tp_mpi_variant *variant)
{
	size_t len = strlen(name);

	if (*rest != (is_fortran ? *name - 'A' + 'a' : *name) ||
	    strncmp(rest + 1, name + 1, len - 1) != 0)
		return false;
	rest += len;
	*variant = is_fortran ? EFA_TP_VARIANT_FORTRAN :
		   *rest      ? EFA_TP_VARIANT_LARGE :
				EFA_TP_VARIANT_C;
	return is_fortran ? is_fortran_suffix(rest) : !*rest || !strcmp(rest, "_c");
}

const struct efa_tp_mpi_function *efa_tp_mpi_function_of(const char *symbol,
							 enum efa_tp_mpi_variant *variant)
{
	static bool is_parsed;
	bool is_fortran;

	symbol += *symbol == 'P' || *symbol == 'p';
	is_fortran = !strncmp(symbol, "mpi_", strlen("mpi_"));
	if (!is_fortran && strncmp(symbol, "MPI_", strlen("MPI_")) != 0)
		return NULL;
	for (size_t i = 0; !is_parsed && i < efa_tp_array_size(functions); i++)
		parse_signature(&functions[i]);
	is_parsed = true;
	for (size_t i = 0; i < efa_tp_array_size(functions); i++)
		if (is_variant_of(functions[i].name, symbol + strlen("MPI_"), is_fortran, variant))
			return &functions[i];
	return NULL;
}
