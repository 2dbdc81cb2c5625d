/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The kinds of operation, the ways in which a message travels, and the packets that EFA has for
 * them. */

#ifndef SINK_PROTOCOL_H
#define SINK_PROTOCOL_H

#include "model/bind/efa_fields.h"

enum protocol {
	PROTOCOL_UNKNOWN,
	PROTOCOL_EAGER,
	PROTOCOL_MEDIUM,
	PROTOCOL_LONGCTS,
	PROTOCOL_LONGREAD,
	PROTOCOL_RUNTREAD,
	PROTOCOL_WRITE,
	PROTOCOL_DIRECT,
	PROTOCOL_SHM,
	PROTOCOLS,
};

/* The types of EFA's RDM protocol that the model treats by name. */
enum {
	PACKET_CTS = 3,
	PACKET_CTSDATA = 4,
	PACKET_READRSP = 5,
	PACKET_EOR = 7,
	PACKET_HANDSHAKE = 9,
	PACKET_RECEIPT = 10,
	PACKET_READ_NACK = 11,
};

struct packet_type {
	const char *name;
	/* Of a request: what it starts, and how. */
	uint8_t kind, protocol;
	bool tagged;
};

extern const struct packet_type packet_types[256];

/* What has no header, and so no type, continues their numbers. */
enum {
	PACKET_RDMA_READ = 256,
	PACKET_RDMA_WRITE,
};

/* Returns NULL for the unknown. */
const char *packet_name(unsigned int type);

/* NULL for the unknown. */
extern const char *const op_kind_names[OP_KINDS], *const protocol_names[PROTOCOLS];

#endif /* SINK_PROTOCOL_H */
