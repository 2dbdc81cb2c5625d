/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Carries pointers into a job's directory between the members of a team, which each have a copy. */

#ifndef SINK_PACK_H
#define SINK_PACK_H

#include "model/pipeline/model.h"

/* Each may be NULL, and must otherwise be in the directory. */
void pack_endpoint(struct packer *packer, const struct job *job, const struct endpoint **endpoint);
void pack_process(struct packer *packer, const struct job *job, const struct process **process);

/* One of packet_name()'s. */
void pack_packet_name(struct packer *packer, const char **name);

/* A number that is the same with every member, for the process of an endpoint. */
uint64_t process_key(const struct process *process);

/* These carry what a structure points to, once that has been copied. */
void pack_process_pointers(struct packer *packer, const struct job *job, struct process *process);
void pack_op_pointers(struct packer *packer, const struct job *job, struct op *op);
void pack_packet_pointers(struct packer *packer, const struct job *job, struct packet *packet);
void pack_message_pointers(struct packer *packer, const struct job *job, struct message *message);

#endif /* SINK_PACK_H */
