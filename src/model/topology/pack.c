/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every rank has the same topology, so a pointer into it is packed as a number. */

#include "config.h"

#include "model/topology/pack.h"

#include "model/topology/objects.h"

/* A process that the setup events lack has no number. Its key is this plus an endpoint's number. */
#define BY_ENDPOINT (UINT64_C(1) << 32)

void pack_endpoint(struct packer *packer, const struct job *job, const struct endpoint **endpoint)
{
	uint32_t number = is_unpacking(packer) || !*endpoint ? PEER_UNSPEC : (*endpoint)->number;

	*endpoint = job_endpoint(job, pack_number(packer, number));
}

uint64_t process_key(const struct process *process)
{
	return process->number ?: BY_ENDPOINT + ((const struct process_entry *)process)->endpoint;
}

void pack_process(struct packer *packer, const struct job *job, const struct process **process)
{
	uint64_t key =
		pack_number(packer, is_unpacking(packer) || !*process ? 0 : process_key(*process));

	*process = key >= BY_ENDPOINT ? process_of(job->endpoints[key - BY_ENDPOINT]) :
		   key		      ? job->processes[key - 1] :
					NULL;
}

void pack_process_pointers(struct packer *packer, const struct job *job, struct process *process)
{
	process->host =
		&job->hosts[pack_number(packer, is_unpacking(packer) ? 0 : process->host->number)];
	pack_string(packer, &process->command);
	pack_string(packer, &process->rank_source);
	pack_array(packer, process->failures, process->failure_count);
	for_each(failure, process->failures, process->failure_count)
		pack_string(packer, &failure->what);
}
