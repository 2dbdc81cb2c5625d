/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to packets.c. */

#ifndef FABRIC_PACKETS_STATE_H
#define FABRIC_PACKETS_STATE_H

#include "base/hash_table.h"

/* By endpoint ID and peer_key() of a send_id or a recv_id, the msg_id as an allocated uint32_t. */
struct msg_id_tables {
	struct hash_table by_send_id, by_recv_id;
};

struct host_packets {
	/* By endpoint ID and `wr`, each struct tracked_packet that is posted and not completed. */
	struct hash_table in_flight;
	/* An endpoint's own messages and its peer's may use the same IDs at the same time. */
	struct msg_id_tables own_messages, peer_messages;
};

struct ep_packets {
	/* An RDMA read that has just completed, or NULL. The next packet may name its message. */
	struct tracked_packet *finished_read;
};

#endif /* FABRIC_PACKETS_STATE_H */
