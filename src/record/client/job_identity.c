/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The job's ID is a hash of what all ranks of a job have in common. The socket's name is a hash of
 * what wrappers must have in common to share a recorder.
 */

#include "config.h"

#include "record/client/job_identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "ipc/rank.h"

/*
 * One row for each launcher. Only the innermost launcher counts, since the variables of an outer
 * one differ from node to node.
 */
static const struct launcher_variables {
	/* The variable that gave the rank; see prov/efa/src/ipc/rank.c. */
	const char *rank;
	/* The variables that together identify a run. */
	const char *identity[4];
	/* The variables that may give the rank within the node. */
	const char *local_rank[2];
	bool reuses_id;
} launchers[] = {
	{ "RANK",
	  { "TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT", "SLURM_JOB_ID" },
	  { "LOCAL_RANK" },
	  true },
	{ "OMPI_COMM_WORLD_RANK",
	  { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" },
	  { "OMPI_COMM_WORLD_LOCAL_RANK" },
	  false },
	{ "PMI_RANK",
	  { "PMI_JOBID", "SLURM_JOB_ID" },
	  { "MPI_LOCALRANKID", "SLURM_LOCALID" },
	  true },
	{ "SLURM_PROCID",
	  { "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT" },
	  { "SLURM_LOCALID" },
	  false },
	{ "PMIX_RANK", { "PMIX_NAMESPACE" }, { NULL }, false },
};

static void mix_text(uint64_t *hash, const char *text)
{
	*hash = hash_text(*hash, text, strlen(text));
}

static void mix_number(uint64_t *hash, uint64_t number)
{
	*hash = hash_mix(*hash, number);
}

static const char *getenv_if_named(const char *name)
{
	return name ? getenv(name) : NULL;
}

struct job_identity job_identify(void)
{
	struct efa_tp_rank rank = efa_tp_rank();
	struct job_identity job = { .rank = rank.rank, .is_first_on_node = true };
	uint64_t hash = 0;

	mix_text(&hash, rank.source);
	mix_number(&hash, rank.ranks);
	for (const struct launcher_variables *launcher = launchers;
	     launcher < launchers + COUNT_OF(launchers); launcher++) {
		const char *local;

		if (strcmp(launcher->rank, rank.source) != 0)
			continue;
		for (size_t i = 0; i < COUNT_OF(launcher->identity); i++)
			mix_text(&hash, getenv_if_named(launcher->identity[i]) ?: "");
		local = getenv_if_named(launcher->local_rank[0]) ?:
				getenv_if_named(launcher->local_rank[1]);
		job.id_is_reused = launcher->reuses_id;
		job.is_first_on_node = !local || !strcmp(local, "0");
	}
	snprintf(job.id, sizeof(job.id), "%016" PRIx64, hash);
	return job;
}

static void mix_settings(uint64_t *hash, const struct record_settings *s)
{
	const uint64_t numbers[] = { s->delay,	     s->duration,    s->stall_timeout, s->max_size,
				     s->buffer_size, s->interval,    s->level,	       s->flight,
				     s->soft,	     s->force_verbs, s->no_stacks };

	*hash = hash_text(*hash, (const char *)numbers, sizeof(numbers));
	mix_text(hash, s->events);
	mix_text(hash, s->filter);
	mix_text(hash, s->ranks);
}

void job_name_socket(struct recorder_config *config)
{
	/* Containers can share a network namespace, and so a socket, but differ in these. */
	const char *const paths[] = { config->directory.state_path, "/dev/shm", "/proc/self/ns/pid",
				      "/proc/self/ns/time" };
	uint64_t hash = 0;
	struct utsname system;
	struct stat status;

	uname(&system);
	mix_text(&hash, system.nodename);
	mix_number(&hash, geteuid());
	mix_settings(&hash, &config->settings);
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		if (stat(paths[i], &status))
			continue;
		mix_number(&hash, status.st_dev);
		mix_number(&hash, status.st_ino);
	}
	snprintf(config->socket_name, sizeof(config->socket_name), "efa-trace.%016" PRIx64, hash);
}
