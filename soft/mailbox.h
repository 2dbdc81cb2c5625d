/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A queue pair's ring of arrived packets, in shared memory. Senders write it, in
 * turn, and its owner copies each packet into the buffer that was set aside for it.
 */

#ifndef SOFT_MAILBOX_H
#define SOFT_MAILBOX_H

#include <sys/uio.h>

#include "home.h"

#define SOFT_MAILBOX_BYTES (256 * 1024U)

enum {
	SOFT_PACKET_IMMEDIATE = 0x1,
	/* Tells of an RDMA write of `len` bytes, and has no payload. */
	SOFT_PACKET_WRITE = 0x2,
	/* Takes no receive buffer. */
	SOFT_PACKET_UNSOLICITED = 0x4,
};

struct soft_packet {
	uint64_t source_port;
	uint32_t len, immediate;
	uint16_t source_qpn, flags;
};

struct soft_mailbox {
	/* Set before the mailbox is published. */
	uint64_t home_id;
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
	uint32_t read_seen, buffers_seen;

	/* Bytes written in the low half and buffers taken in the high: one store publishes both. */
	_Alignas(64) _Atomic uint64_t written;

	/* The owner's. */
	_Alignas(64) _Atomic uint32_t read;
	_Atomic uint32_t buffers_posted;
	_Alignas(64) uint16_t buffer_sizes[SOFT_RECV_DEPTH];

	/* A packet that starts near the end runs on into the slack, and so is never split. */
	_Alignas(64) char ring[SOFT_MAILBOX_BYTES + sizeof(struct soft_packet) + SOFT_MAX_MESSAGE];
};

/* Creates the file `name` in this process's directory. Sets errno if it returns NULL. */
struct soft_mailbox *soft_mailbox_create(const char *name);
void soft_mailbox_unmap(struct soft_mailbox *mailbox);

/* A sender's side. Returns SOFT_OK or SOFT_REMOTE_BAD_LENGTH if the packet went in. */
enum soft_status soft_mailbox_put(struct soft_mailbox *mailbox, const struct soft_packet *packet,
				  const struct iovec *payload, size_t count);
bool soft_mailbox_has_buffer(struct soft_mailbox *mailbox);

/* The owner's side. The payload follows the packet. */
void soft_mailbox_add_buffer(struct soft_mailbox *mailbox, uint64_t size);
const struct soft_packet *soft_mailbox_peek(struct soft_mailbox *mailbox);
void soft_mailbox_pop(struct soft_mailbox *mailbox, const struct soft_packet *packet);

#endif /* SOFT_MAILBOX_H */
