/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Both ends of an RX ring. Neither makes a system call for a packet. */

#include "rx_ring.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files.h"
#include "warn.h"

/* Give up after this many tries, so that a preempted or stopped sender cannot block the others. */
#define LOCK_TRIES 200

#define load(atomic) atomic_load_explicit(atomic, memory_order_acquire)
#define store(atomic, value) atomic_store_explicit(atomic, value, memory_order_release)

struct soft_rx_ring *soft_rx_ring_create(const char *name)
{
	struct soft_path path = soft_path_in(soft.id, name);
	int fd = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct soft_rx_ring *rx_ring;
	int error;

	if (fd < 0)
		return NULL;
	error = posix_fallocate(fd, 0, sizeof(*rx_ring));
	close(fd);
	if (error) {
		soft_warn("/dev/shm has no room for a queue pair: %s", strerror(error));
		return soft_fail(ENOMEM);
	}
	rx_ring = soft_file_map(path.text, sizeof(*rx_ring), NULL);
	if (rx_ring) {
		rx_ring->process_id = soft.id;
		soft_robust_mutex_init(&rx_ring->lock);
	}
	return rx_ring;
}

void soft_rx_ring_unmap(struct soft_rx_ring *rx_ring)
{
	munmap(rx_ring, sizeof(*rx_ring));
}

static uint32_t size_in_ring(const struct soft_pkt *pkt)
{
	uint32_t payload = pkt->flags & SOFT_PKT_WRITE ? 0 : pkt->len;

	return (sizeof(*pkt) + payload + 63) & ~63U;
}

static bool lock(struct soft_rx_ring *rx_ring)
{
	int error = EBUSY;

	for (int tries = 0; error == EBUSY && tries < LOCK_TRIES; tries++)
		error = pthread_mutex_trylock(&rx_ring->lock);
	if (error == EOWNERDEAD)
		error = pthread_mutex_consistent(&rx_ring->lock);
	return !error;
}

/*
 * Returns the status of a packet that finds no buffer: SOFT_BUSY if the owner has yet to fetch some
 * descriptors. Call this before loading `buffers_posted`, or a buffer may be missed in both places.
 */
static enum soft_status status_without_buffer(struct soft_rx_ring *rx_ring)
{
	uint16_t fetched = load(&rx_ring->rq_fetched);

	return fetched == (uint16_t)load(&rx_ring->rq_doorbell) ? SOFT_REMOTE_RNR : SOFT_BUSY;
}

enum soft_status soft_rx_ring_check_buffer(struct soft_rx_ring *rx_ring)
{
	enum soft_status failure = status_without_buffer(rx_ring);
	uint32_t consumed = load(&rx_ring->written) >> 32;

	return consumed == load(&rx_ring->buffers_posted) ? failure : SOFT_OK;
}

static enum soft_status put_locked(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt,
				   const struct iovec *payload, size_t count)
{
	uint64_t written = load(&rx_ring->written);
	uint32_t offset = written, consumed = written >> 32, end = offset + size_in_ring(pkt);
	char *to = rx_ring->data + offset % SOFT_RX_RING_BYTES;
	enum soft_status status = SOFT_OK;

	if (!(pkt->flags & SOFT_PKT_UNSOLICITED)) {
		if (consumed == rx_ring->cached_buffers_posted) {
			enum soft_status failure = status_without_buffer(rx_ring);

			rx_ring->cached_buffers_posted = load(&rx_ring->buffers_posted);
			if (consumed == rx_ring->cached_buffers_posted)
				return failure;
		}
		if (!(pkt->flags & SOFT_PKT_WRITE) &&
		    pkt->len > rx_ring->buffer_sizes[consumed % SOFT_MAX_RQ_WR])
			status = SOFT_REMOTE_BAD_LENGTH;
		consumed++;
	}
	if (end - rx_ring->cached_read > SOFT_RX_RING_BYTES)
		rx_ring->cached_read = load(&rx_ring->read);
	if (end - rx_ring->cached_read > SOFT_RX_RING_BYTES)
		return SOFT_BUSY;

	to = mempcpy(to, pkt, sizeof(*pkt));
	for (size_t i = 0; i < count; i++)
		to = mempcpy(to, payload[i].iov_base, payload[i].iov_len);
	/* Sequentially consistent, like the later load of `armed`, so that no wake-up is lost. */
	rx_ring->written = (uint64_t)consumed << 32 | end;
	return status;
}

enum soft_status soft_rx_ring_put(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt,
				  const struct iovec *payload, size_t count)
{
	enum soft_status status;

	if (!lock(rx_ring))
		return SOFT_BUSY;
	status = put_locked(rx_ring, pkt, payload, count);
	pthread_mutex_unlock(&rx_ring->lock);
	return status;
}

void soft_rx_ring_add_buffer(struct soft_rx_ring *rx_ring, uint64_t size)
{
	uint32_t posted = load(&rx_ring->buffers_posted);

	rx_ring->buffer_sizes[posted % SOFT_MAX_RQ_WR] = size < UINT16_MAX ? size : UINT16_MAX;
	store(&rx_ring->buffers_posted, posted + 1);
}

const struct soft_pkt *soft_rx_ring_peek(struct soft_rx_ring *rx_ring)
{
	uint32_t read = load(&rx_ring->read);

	if (read == (uint32_t)rx_ring->written)
		return NULL;
	return (const void *)(rx_ring->data + read % SOFT_RX_RING_BYTES);
}

void soft_rx_ring_pop(struct soft_rx_ring *rx_ring, const struct soft_pkt *pkt)
{
	store(&rx_ring->read, load(&rx_ring->read) + size_in_ring(pkt));
}
