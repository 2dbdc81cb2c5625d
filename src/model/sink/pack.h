/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Packs operations, packets and messages for another rank of efa-trace-mpi. */

#ifndef SINK_PACK_H
#define SINK_PACK_H

#include "model/sink/records.h"
#include "model/topology/pack.h"

/* `*name` must be a result of packet_name(). */
void pack_packet_name(struct packer *packer, const char **name);

/* Each packs what the structure points to. Call it after pack_value(). */
void pack_op_pointers(struct packer *packer, const struct job *job, struct op *op);
void pack_packet_pointers(struct packer *packer, const struct job *job, struct packet *packet);
void pack_message_pointers(struct packer *packer, const struct job *job, struct message *message);

#endif /* SINK_PACK_H */
