/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace-mpi: runs the reading commands on MPI_COMM_WORLD, and makes all ranks exit together. */

#include "config.h"

#include <err.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"
#include "cli/program.h"
#include "mpi/comm_mpi.h"

/* How long a failing rank waits before MPI_Abort(). An error that all ranks see needs no abort. */
#define EXIT_TIMEOUT (3 * SECOND)

#define LAUNCHER "srun --ntasks-per-node 1"

static const struct command *const commands[] = { &doctor_command,   &report_command,
						  &messages_command, &info_command,
						  &latency_command,  NULL };

/* For the barrier at exit. Other ranks may still be in any collective on MPI_COMM_WORLD. */
static MPI_Comm exit_comm;

/* Returns whether all ranks are exiting. Only a rank that failed gives up, after the timeout. */
static bool wait_for_all_ranks(int status)
{
	uint64_t deadline = clock_now() + EXIT_TIMEOUT;
	MPI_Request request;
	int done = false;

	MPI_Ibarrier(exit_comm, &request);
	for (; !status || clock_now() < deadline; clock_sleep(MILLISECOND))
		if (MPI_Test(&request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done)
			break;
	return done;
}

static void finalize_or_abort(int status, void *unused)
{
	char host[HOST_NAME_MAX + 1] = "";
	int is_main_thread;

	(void)unused;
	fflush(stdout);
	MPI_Is_thread_main(&is_main_thread);
	if (is_main_thread && wait_for_all_ranks(status)) {
		MPI_Finalize();
		return;
	}
	gethostname(host, HOST_NAME_MAX);
	warnx("rank %u, on %s, has failed, and ends all others", command_comm->rank, host);
	MPI_Abort(MPI_COMM_WORLD, status);
}

/*
 * Ranks exchange structures as raw bytes, so they need the same build. They also need the same
 * arguments, or they would call different collectives.
 */
static bool all_ranks_match(int argc, char **argv)
{
	static const char build[] = PACKAGE_STRING " " __VERSION__;
	uint64_t hash = hash_text(htobe64(sizeof(void *)), build, sizeof(build));
	int64_t bounds[2];

	for (int i = 1; i < argc; i++)
		hash = hash_text(hash, argv[i], strlen(argv[i]) + 1);
	bounds[0] = (int64_t)hash;
	bounds[1] = ~bounds[0];
	comm_allreduce_max(command_comm, bounds, 2);
	return bounds[0] == ~bounds[1];
}

int main(int argc, char **argv)
{
	static const struct program program = {
		.name = "efa-trace-mpi",
		.description =
			"Reads a large trace on many machines, under mpirun or srun. Each rank takes some of\n"
			"the hosts, from a shared file system or its own disk. The results are efa-trace's.",
		.example = LAUNCHER " efa-trace-mpi doctor ~/trace",
		.commands = commands,
		.launcher = LAUNCHER,
	};
	int level;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
	MPI_Comm_dup(MPI_COMM_WORLD, &exit_comm);
	command_comm = mpi_comm_world();
	on_exit(finalize_or_abort, NULL);
	if (!all_ranks_match(argc, argv)) {
		command_exit_unless_root();
		errx(EXIT_USAGE,
		     "give every rank the same arguments, and the same build of this program");
	}
	return program_run(&program, argc, argv);
}
