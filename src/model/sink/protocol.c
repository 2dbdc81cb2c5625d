/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The names of operations, protocols and packets. The types are those of RDM protocol version 4. */

#include "config.h"

#include "model/sink/protocol.h"

#include <stddef.h>

const char *const op_kind_names[OP_KINDS] = { NULL, "send", "recv", "read", "write", "atomic" };
const char *const protocol_names[PROTOCOLS] = { NULL,	   "eager",    "medium",
						"longcts", "longread", "runtread",
						"write",   "direct",   "shm" };

/* A message's request packet has an untagged type, and a tagged type with the next number. */
#define MESSAGE(type, name, protocol)                          \
	[type] = { name "_MSGRTM", OP_SEND, protocol, false }, \
	[(type) + 1] = { name "_TAGRTM", OP_SEND, protocol, true }

const struct packet_type packet_types[256] = {
	[PACKET_CTS] = { "CTS" },
	[PACKET_CTSDATA] = { "CTSDATA" },
	[PACKET_READRSP] = { "READRSP" },
	[PACKET_EOR] = { "EOR" },
	[8] = { "ATOMRSP" },
	[PACKET_HANDSHAKE] = { "HANDSHAKE" },
	[PACKET_RECEIPT] = { "RECEIPT" },
	[PACKET_READ_NACK] = { "READ_NACK" },
	[PACKET_PEER_ERROR] = { "PEER_ERROR" },
	MESSAGE(64, "EAGER", PROTOCOL_EAGER),
	MESSAGE(66, "MEDIUM", PROTOCOL_MEDIUM),
	MESSAGE(68, "LONGCTS", PROTOCOL_LONGCTS),
	[70] = { "EAGER_RTW", OP_WRITE, PROTOCOL_EAGER },
	[71] = { "LONGCTS_RTW", OP_WRITE, PROTOCOL_LONGCTS },
	[72] = { "SHORT_RTR", OP_READ },
	[73] = { "LONGCTS_RTR", OP_READ },
	[74] = { "WRITE_RTA", OP_ATOMIC },
	[75] = { "FETCH_RTA", OP_ATOMIC },
	[76] = { "COMPARE_RTA", OP_ATOMIC },
	MESSAGE(128, "LONGREAD", PROTOCOL_LONGREAD),
	[130] = { "LONGREAD_RTW", OP_WRITE, PROTOCOL_LONGREAD },
	MESSAGE(133, "DC_EAGER", PROTOCOL_EAGER),
	MESSAGE(135, "DC_MEDIUM", PROTOCOL_MEDIUM),
	MESSAGE(137, "DC_LONGCTS", PROTOCOL_LONGCTS),
	[139] = { "DC_EAGER_RTW", OP_WRITE, PROTOCOL_EAGER },
	[140] = { "DC_LONGCTS_RTW", OP_WRITE, PROTOCOL_LONGCTS },
	[141] = { "DC_WRITE_RTA", OP_ATOMIC },
	MESSAGE(145, "RUNTREAD", PROTOCOL_RUNTREAD),
};

const char *packet_name(unsigned int type)
{
	static const char *const rdma[] = { "RDMA_READ", "RDMA_WRITE" };

	return type < PACKET_RDMA_READ ? packet_types[type].name : rdma[type - PACKET_RDMA_READ];
}
