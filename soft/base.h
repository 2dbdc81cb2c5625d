/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What every file of the software device needs, and the figures of the NIC that it imitates. */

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

/* The highest count of receiver-not-ready retries means that there is no limit. */
#define SOFT_RNR_INFINITE 7

/* A datagram lands this far into its buffer, after the room for a routing header. */
#define SOFT_GRH_SIZE 40

/* A completion's vendor status, as a NIC numbers them. */
enum soft_status {
	SOFT_OK = 0,
	SOFT_INTERNAL_ERROR = 2,
	SOFT_UNSUPPORTED_OP = 3,
	SOFT_INVALID_LKEY = 5,
	SOFT_BAD_LENGTH = 6,
	SOFT_REMOTE_BAD_ADDRESS = 7,
	SOFT_REMOTE_BAD_QPN = 9,
	SOFT_REMOTE_RNR = 10,
	SOFT_REMOTE_BAD_LENGTH = 11,
	SOFT_REMOTE_UNRESPONSIVE = 13,
	SOFT_REMOTE_UNREACHABLE = 15,
	SOFT_REMOTE_FEATURE_MISMATCH = 18,
	/* Never in a completion: nothing has happened yet, so try again. */
	SOFT_BUSY = 254,
	SOFT_NO_ANSWER = 255,
};

#define SOFT_US 1000ULL
#define SOFT_MS 1000000ULL
#define SOFT_SECOND 1000000000ULL
#define SOFT_NEVER UINT64_MAX

/* Times never leave a process: its peers may be in other time namespaces. */
static inline uint64_t soft_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SOFT_SECOND + now.tv_nsec;
}

static inline uint64_t soft_random_id(void)
{
	uint64_t id = 0;

	/* Up to 256 bytes, this fails only while the machine boots. */
	while (getrandom(&id, sizeof(id), 0) < 0 && errno == EINTR)
		;
	return id;
}

/* How a call that returns an object fails. */
static inline void *soft_fail(int error)
{
	errno = error;
	return NULL;
}

/* Fills a caller's structure, which may be older or newer than ours. */
static inline void soft_copy_out(void *to, size_t to_size, const void *from, size_t from_size)
{
	memset(to, 0, to_size);
	memcpy(to, from, to_size < from_size ? to_size : from_size);
}

/* Reads one. False if it asks for something in members that we do not know. */
static inline bool soft_copy_in(void *to, size_t to_size, const void *from, size_t from_size)
{
	soft_copy_out(to, to_size, from, from_size);
	for (size_t i = to_size; i < from_size; i++)
		if (((const char *)from)[i])
			return false;
	return true;
}

#endif /* SOFT_BASE_H */
