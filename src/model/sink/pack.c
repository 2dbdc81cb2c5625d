/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Endpoints and packet types are packed as their numbers. */

#include "config.h"

#include "model/sink/pack.h"

void pack_op_pointers(struct packer *packer, const struct job *job, struct op *op)
{
	pack_endpoint(packer, job, &op->endpoint);
	pack_endpoint(packer, job, &op->peer);
}

void pack_packet_name(struct packer *packer, const char **name)
{
	uint64_t type = 0;

	while (!is_unpacking(packer) && packet_name(type) != *name)
		type++;
	*name = packet_name(pack_number(packer, type));
}

void pack_packet_pointers(struct packer *packer, const struct job *job, struct packet *packet)
{
	pack_packet_name(packer, &packet->type);
	pack_endpoint(packer, job, &packet->endpoint);
	pack_endpoint(packer, job, &packet->peer);
}

void pack_message_pointers(struct packer *packer, const struct job *job, struct message *message)
{
	pack_endpoint(packer, job, &message->src);
	pack_endpoint(packer, job, &message->dst);
}
