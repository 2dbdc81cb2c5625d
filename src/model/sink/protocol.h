/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The protocols by which EFA's provider transfers a message, and their packet types. */

#ifndef SINK_PROTOCOL_H
#define SINK_PROTOCOL_H

#include "model/bind/efa_fields.h"

/* Those from EAGER to RUNTREAD are the subprotocols of EFA's RDM protocol. */
enum protocol {
	PROTOCOL_UNKNOWN,
	PROTOCOL_EAGER,
	PROTOCOL_MEDIUM,
	PROTOCOL_LONGCTS,
	PROTOCOL_LONGREAD,
	PROTOCOL_RUNTREAD,
	/* A write with immediate data. */
	PROTOCOL_WRITE,
	/* One packet with no RDM header. */
	PROTOCOL_DIRECT,
	/* Shared memory, within a node. */
	PROTOCOL_SHM,
	PROTOCOLS,
};

/* The RDM packet types that the model refers to by name. */
enum {
	PACKET_CTS = 3,
	PACKET_CTSDATA = 4,
	PACKET_READRSP = 5,
	PACKET_EOR = 7,
	PACKET_HANDSHAKE = 9,
	PACKET_RECEIPT = 10,
	PACKET_READ_NACK = 11,
	PACKET_PEER_ERROR = 12,
};

struct packet_type {
	/* libfabric's name without its prefix and suffix, or NULL for an unknown type. */
	const char *name;
	/* For a request packet: the enum op_kind that it starts. Otherwise OP_UNKNOWN. */
	uint8_t kind;
	/* For a request packet: its enum protocol, if it has one. */
	uint8_t protocol;
	/* It is the request packet of a tagged message. */
	bool tagged;
};

/* By the `type` in a packet's header. */
extern const struct packet_type packet_types[256];

/* RDMA work requests have no header and so no type. The model gives them the next numbers. */
enum {
	PACKET_RDMA_READ = 256,
	PACKET_RDMA_WRITE,
};

/* Returns NULL for an unknown type. */
const char *packet_name(unsigned int type);

/* The names of OP_UNKNOWN and PROTOCOL_UNKNOWN are NULL. */
extern const char *const op_kind_names[OP_KINDS], *const protocol_names[PROTOCOLS];

#endif /* SINK_PROTOCOL_H */
