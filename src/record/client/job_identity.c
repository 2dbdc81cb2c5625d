/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Identities, as hashes of all that must be equal. */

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

/* Only the innermost launcher counts: an outer one's variables differ from node to node. */
static const struct launcher {
	/* The variable that gave the rank; see ipc/rank.c. */
	const char *rank;
	const char *identity[4], *local_rank[2];
	bool repeats;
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

static const char *variable(const char *name)
{
	return name ? getenv(name) : NULL;
}

struct job job_find(void)
{
	struct efa_tp_rank rank = efa_tp_rank();
	struct job job = { .rank = rank.rank, .first_on_node = true };
	uint64_t hash = 0;

	mix_text(&hash, rank.source);
	mix_number(&hash, rank.ranks);
	for (const struct launcher *launcher = launchers;
	     launcher < launchers + COUNT_OF(launchers); launcher++) {
		const char *local;

		if (strcmp(launcher->rank, rank.source) != 0)
			continue;
		for (size_t i = 0; i < COUNT_OF(launcher->identity); i++)
			mix_text(&hash, variable(launcher->identity[i]) ?: "");
		local = variable(launcher->local_rank[0]) ?: variable(launcher->local_rank[1]);
		job.repeats = launcher->repeats;
		job.first_on_node = !local || !strcmp(local, "0");
	}
	snprintf(job.id, sizeof(job.id), "%016" PRIx64, hash);
	return job;
}

static void mix_settings(uint64_t *hash, const struct settings *s)
{
	const uint64_t numbers[] = { s->delay,	s->duration,   s->stall, s->max_size,
				     s->buffer, s->interval,   s->level, s->flight,
				     s->soft,	s->force_verbs };

	*hash = hash_text(*hash, (const char *)numbers, sizeof(numbers));
	mix_text(hash, s->events);
	mix_text(hash, s->filter);
	mix_text(hash, s->ranks);
}

void job_name_socket(struct order *order)
{
	/* Containers can share a network, and so the socket, while they differ in these. */
	const char *const places[] = { order->directory.state, "/dev/shm", "/proc/self/ns/pid",
				       "/proc/self/ns/time" };
	uint64_t hash = 0;
	struct utsname system;
	struct stat place;

	uname(&system);
	mix_text(&hash, system.nodename);
	mix_number(&hash, geteuid());
	mix_settings(&hash, &order->settings);
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (stat(places[i], &place))
			continue;
		mix_number(&hash, place.st_dev);
		mix_number(&hash, place.st_ino);
	}
	snprintf(order->socket, sizeof(order->socket), "efa-trace.%016" PRIx64, hash);
}
