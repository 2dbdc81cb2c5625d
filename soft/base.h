/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Helpers for every file of the software device, and the limits of the NIC that it imitates.
 * device.c has an overview.
 */

#ifndef SOFT_BASE_H
#define SOFT_BASE_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#define SOFT_EXPORT __attribute__((visibility("default")))

#define soft_container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#define soft_array_size(array) (sizeof(array) / sizeof((array)[0]))

#define SOFT_MAX_NICS 32
#define SOFT_MAX_QP 1024
#define SOFT_MAX_MR 65536
#define SOFT_MAX_CQE (1 << 20)
#define SOFT_MAX_MESSAGE 8928
#define SOFT_MAX_RDMA (1U << 30)
#define SOFT_MAX_INLINE 32
#define SOFT_MAX_SQ_WR 4096
#define SOFT_MAX_SQ_SGE 2
#define SOFT_MAX_RQ_WR 32768
#define SOFT_MAX_RQ_SGE 3

/* The highest rnr_retry means that receiver-not-ready (RNR) is retried forever. */
#define SOFT_RNR_INFINITE 7

/* A datagram's payload starts this far into its receive buffer, after the room for a GRH. */
#define SOFT_GRH_SIZE 40

/* The vendor error of a completion. The numbers are those of EFA's enum efa_io_comp_status. */
enum soft_status {
	SOFT_OK = 0,
	SOFT_INTERNAL_ERROR = 2,
	SOFT_UNSUPPORTED_OP = 3,
	SOFT_INVALID_AH = 4,
	SOFT_INVALID_LKEY = 5,
	SOFT_BAD_LENGTH = 6,
	SOFT_REMOTE_BAD_ADDRESS = 7,
	SOFT_REMOTE_BAD_QPN = 9,
	SOFT_REMOTE_RNR = 10,
	SOFT_REMOTE_BAD_LENGTH = 11,
	SOFT_REMOTE_UNRESPONSIVE = 13,
	SOFT_REMOTE_UNREACHABLE = 15,
	SOFT_REMOTE_FEATURE_MISMATCH = 18,
	/*
	 * Internal, and never in a completion: retry, since the peer's RX ring is full or locked,
	 * or the peer has yet to fetch its posted buffers.
	 */
	SOFT_BUSY = 254,
	/* Internal too: one of the two NICs is silent, or the peer is on another fabric. */
	SOFT_NO_ANSWER = 255,
};

/* Times are in ns. */
#define SOFT_US 1000ULL
#define SOFT_MS 1000000ULL
#define SOFT_SECOND 1000000000ULL
#define SOFT_NEVER UINT64_MAX

/* Never pass a time to a peer, which may be in another time namespace. */
static inline uint64_t soft_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SOFT_SECOND + now.tv_nsec;
}

static inline uint64_t soft_random_id(void)
{
	uint64_t id = 0;

	/* For up to 256 bytes, getrandom() can fail only while the machine boots. */
	while (getrandom(&id, sizeof(id), 0) < 0 && errno == EINTR)
		;
	return id;
}

/* Fails a verb that returns a pointer. */
static inline void *soft_fail(int error)
{
	errno = error;
	return NULL;
}

/* Fills in a caller's struct, which may be an older or a newer version of this library's. */
static inline void soft_copy_out(void *to, size_t to_size, const void *from, size_t from_size)
{
	memset(to, 0, to_size);
	memcpy(to, from, to_size < from_size ? to_size : from_size);
}

/* Reads a caller's struct. Returns false if it sets members that this library does not know. */
static inline bool soft_copy_in(void *to, size_t to_size, const void *from, size_t from_size)
{
	soft_copy_out(to, to_size, from, from_size);
	for (size_t i = to_size; i < from_size; i++)
		if (((const char *)from)[i])
			return false;
	return true;
}

#endif /* SOFT_BASE_H */
