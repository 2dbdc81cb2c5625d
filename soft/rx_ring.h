/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A QP's RX ring: the packets that have arrived for it, in shared memory. Senders write to it one
 * at a time, and reserve a posted receive buffer for each packet. The QP's owner then copies each
 * packet into its buffer.
 */

#ifndef SOFT_RX_RING_H
#define SOFT_RX_RING_H

#include <sys/uio.h>

#include "process.h"

#define SOFT_RX_RING_BYTES (256 * 1024U)

enum {
	SOFT_PKT_WITH_IMM = 0x1,
	/* The packet reports an RDMA write of `len` bytes, and has no payload. */
	SOFT_PKT_WRITE = 0x2,
	/* The packet consumes no receive buffer. */
	SOFT_PKT_UNSOLICITED = 0x4,
};

/* A packet's header in the ring. The payload follows it. */
struct soft_pkt {
	uint64_t src_interface_id;
	uint32_t len, imm_data;
	uint16_t src_qpn, flags;
};

struct soft_rx_ring {
	/* These four are set before the ring is published, and never change. */
	uint64_t process_id;
	/* The handle of the QP's PD. */
	uint32_t pd;
	/* The QP's type is UD, and not SRD. */
	bool datagram;
	/* Writes with immediate data consume no receive buffer. */
	bool unsolicited;

	/* The QP has reached the state RTR, and accepts packets. */
	atomic_bool ready;
	/* The QP has been destroyed. */
	atomic_bool closed;
	/* The QP's receive CQ is armed, so a sender must wake the owner's progress thread. */
	atomic_bool armed;
	/* The QP uses data path direct, so a sender must always wake the progress thread. */
	atomic_bool direct;
	_Atomic uint32_t qkey;

	/*
	 * Serializes the senders. It is robust: a sender that dies has published all of its packet
	 * or none.
	 */
	_Alignas(64) pthread_mutex_t lock;
	/* The senders' copies of `read` and `buffers_posted`, refreshed only when necessary. */
	uint32_t cached_read, cached_buffers_posted;

	/*
	 * The bytes written in the low half, and the buffers reserved in the high half, so that one
	 * store publishes both.
	 */
	_Alignas(64) _Atomic uint64_t written;

	/* The bytes that the owner has read. Only the owner writes this and the next two. */
	_Alignas(64) _Atomic uint32_t read;
	_Atomic uint32_t buffers_posted;
	/* The size of each posted buffer, in a ring of its own. */
	_Alignas(64) uint16_t buffer_sizes[SOFT_MAX_RQ_WR];

	/*
	 * Under data path direct: the receive queue's doorbell, which the application writes.
	 * Senders read it, since a buffer counts as posted from that store on.
	 */
	_Alignas(64) _Atomic uint32_t rq_doorbell;
	/* The descriptors that the owner has fetched, and counted in `buffers_posted`. */
	_Atomic uint32_t rq_fetched;

	/* A packet that starts near the end continues into the extra room, and never wraps. */
	_Alignas(64) char data[SOFT_RX_RING_BYTES + sizeof(struct soft_pkt) + SOFT_MAX_MESSAGE];
};

/*
 * Creates a ring as the file `name` in this process's directory. Returns NULL and sets errno if
 * that fails.
 */
struct soft_rx_ring *soft_rx_ring_create(const char *name);
void soft_rx_ring_unmap(struct soft_rx_ring *rx_ring);

/* For senders. The packet was added if the result is SOFT_OK or SOFT_REMOTE_BAD_LENGTH. */
enum soft_status soft_rx_ring_put(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt,
				  const struct iovec *payload, size_t count);

/* For senders. Returns SOFT_OK if a buffer is free, and else SOFT_REMOTE_RNR or SOFT_BUSY. */
enum soft_status soft_rx_ring_check_buffer(struct soft_rx_ring *rx_ring);

/* For the owner. soft_rx_ring_peek() returns the oldest packet, or NULL. */
void soft_rx_ring_add_buffer(struct soft_rx_ring *rx_ring, uint64_t size);
const struct soft_pkt *soft_rx_ring_peek(struct soft_rx_ring *rx_ring);
void soft_rx_ring_pop(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt);

#endif /* SOFT_RX_RING_H */
