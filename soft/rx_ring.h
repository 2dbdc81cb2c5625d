/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A queue pair's ring of arrived packets, in shared memory. Senders write it, in
 * turn, and its owner copies each packet into the buffer that was set aside for it.
 */

#ifndef SOFT_RX_RING_H
#define SOFT_RX_RING_H

#include <sys/uio.h>

#include "process.h"

#define SOFT_RX_RING_BYTES (256 * 1024U)

enum {
	SOFT_PKT_WITH_IMM = 0x1,
	/* Tells of an RDMA write of `len` bytes, and has no payload. */
	SOFT_PKT_WRITE = 0x2,
	/* Takes no receive buffer. */
	SOFT_PKT_UNSOLICITED = 0x4,
};

struct soft_pkt {
	uint64_t src_interface_id;
	uint32_t len, imm_data;
	uint16_t src_qpn, flags;
};

struct soft_rx_ring {
	/* Set before the mailbox is published. */
	uint64_t process_id;
	uint32_t pd;
	bool datagram, unsolicited;

	/* Whether the queue pair takes packets; whether it has been destroyed. */
	atomic_bool ready, closed;
	/* The owner sleeps, and wants its doorbell rung. */
	atomic_bool armed;
	_Atomic uint32_t qkey;

	/* The senders'. Robust: one that dies has published all of its packet or none. */
	_Alignas(64) pthread_mutex_t lock;
	/* What `read` and `buffers_posted` were when a sender last needed to look. */
	uint32_t cached_read, cached_buffers_posted;

	/* Bytes written in the low half and buffers taken in the high: one store publishes both. */
	_Alignas(64) _Atomic uint64_t written;

	/* The owner's. */
	_Alignas(64) _Atomic uint32_t read;
	_Atomic uint32_t buffers_posted;
	_Alignas(64) uint16_t buffer_sizes[SOFT_MAX_RQ_WR];

	/* A packet that starts near the end runs on into the slack, and so is never split. */
	_Alignas(64) char data[SOFT_RX_RING_BYTES + sizeof(struct soft_pkt) + SOFT_MAX_MESSAGE];
};

/* Creates the file `name` in this process's directory. Sets errno if it returns NULL. */
struct soft_rx_ring *soft_rx_ring_create(const char *name);
void soft_rx_ring_unmap(struct soft_rx_ring *rx_ring);

/* A sender's side. Returns SOFT_OK or SOFT_REMOTE_BAD_LENGTH if the packet went in. */
enum soft_status soft_rx_ring_put(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt,
				  const struct iovec *payload, size_t count);
bool soft_rx_ring_has_buffer(struct soft_rx_ring *rx_ring);

/* The owner's side. The payload follows the packet. */
void soft_rx_ring_add_buffer(struct soft_rx_ring *rx_ring, uint64_t size);
const struct soft_pkt *soft_rx_ring_peek(struct soft_rx_ring *rx_ring);
void soft_rx_ring_pop(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt);

#endif /* SOFT_RX_RING_H */
