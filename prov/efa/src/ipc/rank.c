/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the rank from the environment. */

#include "ipc/rank.h"

#include <limits.h>
#include <stdlib.h>

/*
 * The first match wins. Launchers nest, so the innermost comes first: torchrun runs under mpirun or
 * srun, and mpirun under Slurm.
 */
static const struct efa_tp_launcher {
	/* The variables with the rank, and with the number of ranks. */
	const char *rank, *ranks;
	/* A variable that must be set too, or NULL. */
	const char *required;
} launchers[] = {
	{ "RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID" },
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL },
	{ "PMI_RANK", "PMI_SIZE", NULL },
	{ "RANK", "WORLD_SIZE", "WORLD_SIZE" },
	{ "SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID" },
	{ "PMIX_RANK", "PMIX_SIZE", NULL },
	{ "SLURM_PROCID", "SLURM_NTASKS", NULL },
};

static int getenv_number(const char *variable)
{
	const char *text = getenv(variable);
	char *end;
	long value;

	if (!text || !*text)
		return -1;
	value = strtol(text, &end, 10);
	return *end || value < 0 || value > INT_MAX ? -1 : (int)value;
}

struct efa_tp_rank efa_tp_rank(void)
{
	for (size_t i = 0; i < sizeof(launchers) / sizeof(launchers[0]); i++) {
		const struct efa_tp_launcher *launcher = &launchers[i];
		int rank = getenv_number(launcher->rank);

		if (rank >= 0 && (!launcher->required || getenv(launcher->required)))
			return (struct efa_tp_rank){ rank, getenv_number(launcher->ranks),
						     launcher->rank };
	}
	return (struct efa_tp_rank){ -1, -1, "" };
}
