/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A thing travels as its number. */

#include "config.h"

#include "model/carry.h"

#include "model/directory.h"

/* A process that the setup lacks has no number, so it goes by one of its endpoints. */
#define BY_ENDPOINT (UINT64_C(1) << 32)

void carry_endpoint(struct wire *wire, const struct job *job, const struct endpoint **endpoint)
{
	uint32_t number = wire_reads(wire) || !*endpoint ? ANYONE : (*endpoint)->number;

	*endpoint = job_endpoint(job, wire_number(wire, number));
}

uint64_t process_name(const struct process *process)
{
	return process->number ?: BY_ENDPOINT + ((const struct known_process *)process)->endpoint;
}

void carry_process(struct wire *wire, const struct job *job, const struct process **process)
{
	uint64_t name =
		wire_number(wire, wire_reads(wire) || !*process ? 0 : process_name(*process));

	*process = name >= BY_ENDPOINT ? process_of(job->endpoints[name - BY_ENDPOINT]) :
		   name		       ? job->processes[name - 1] :
					 NULL;
}

void carry_within_process(struct wire *wire, const struct job *job, struct process *process)
{
	process->host =
		&job->hosts[wire_number(wire, wire_reads(wire) ? 0 : process->host->number)];
	wire_text(wire, &process->command);
	wire_array(wire, process->failures, process->failure_count);
	for_each(failure, process->failures, process->failure_count)
		wire_text(wire, &failure->what);
}

void carry_within_op(struct wire *wire, const struct job *job, struct op *op)
{
	carry_endpoint(wire, job, &op->endpoint);
	carry_endpoint(wire, job, &op->peer);
}

void carry_packet_name(struct wire *wire, const char **name)
{
	uint64_t type = 0;

	while (!wire_reads(wire) && packet_name(type) != *name)
		type++;
	*name = packet_name(wire_number(wire, type));
}

void carry_within_packet(struct wire *wire, const struct job *job, struct packet *packet)
{
	carry_packet_name(wire, &packet->type);
	carry_endpoint(wire, job, &packet->endpoint);
	carry_endpoint(wire, job, &packet->peer);
}

void carry_within_message(struct wire *wire, const struct job *job, struct message *message)
{
	carry_endpoint(wire, job, &message->from);
	carry_endpoint(wire, job, &message->to);
}
