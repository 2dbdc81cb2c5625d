/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Carries pointers into a job's directory between the members of a team, which each have a copy. */

#ifndef MODEL_CARRY_H
#define MODEL_CARRY_H

#include "model/model.h"

/* Each may be NULL, and must otherwise be in the directory. */
void carry_endpoint(struct wire *wire, const struct job *job, const struct endpoint **endpoint);
void carry_process(struct wire *wire, const struct job *job, const struct process **process);

/* One of packet_name()'s. */
void carry_packet_name(struct wire *wire, const char **name);

/* A number that is the same with every member, for the process of an endpoint. */
uint64_t process_name(const struct process *process);

/* These carry what a structure points to, once that has been copied. */
void carry_within_process(struct wire *wire, const struct job *job, struct process *process);
void carry_within_op(struct wire *wire, const struct job *job, struct op *op);
void carry_within_packet(struct wire *wire, const struct job *job, struct packet *packet);
void carry_within_message(struct wire *wire, const struct job *job, struct message *message);

#endif /* MODEL_CARRY_H */
