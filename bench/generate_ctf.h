/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes efa: events as CTF 1.8, laid out as LTTng-UST 2.13 does. */

#ifndef BENCH_GENERATE_CTF_H
#define BENCH_GENERATE_CTF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PACKET_FULL (1 << 20)
#define EVENT_MAX 4096

enum event {
	RECORD_OPTIONS,
	RECORD_CLOCK,
	RECORD_EXIT,
	RECORD_STATUS,
	SETUP_PROCESS,
	SETUP_DOMAIN,
	SETUP_QUEUE,
	SETUP_CARD,
	SETUP_QP,
	SETUP_HANDLE,
	SETUP_ENDPOINT,
	SETUP_ADDRESS,
	SETUP_REGION,
	SETUP_CLOSED,
	OP_RECV,
	OP_SEND,
	OP_WRITE,
	OP_REMOTE_WRITE,
	OP_END,
	OP_ERROR,
	WAIT_BUSY,
	WAIT_GAP,
	WAIT_IDLE,
	/* The rest are declared only at level packets: that is how a reader tells the level. */
	PACKET_SEND,
	PACKET_WRITE,
	PACKET_REMOTE_WRITE,
	PACKET_DONE,
	PACKET_SOURCE,
	PACKET_RECV,
	PACKET_ERROR,
	EVENT_KINDS
};

struct host {
	char name[16];
	uint8_t uuid[16];
	uint64_t uptime, realtime; /* the host's two clocks at the job's launch */
};

struct stream {
	const struct host *host;
	uint32_t cpu, pid;
	FILE *file;
	uint64_t begin, clock, packets;
	uint64_t events; /* the total over all files written with this struct */
	size_t size;
	char packet[PACKET_FULL + EVENT_MAX];
};

/* Also makes the host's directory. */
void write_metadata(const struct host *host, bool has_packets);

void stream_open(struct stream *stream, const struct host *host, uint32_t cpu);
void stream_close(struct stream *stream, uint64_t time);

/*
 * `time` counts from the job's launch. `values` has a value for each field. For a string or an
 * array, pass REF(pointer).
 */
void stream_put(struct stream *stream, uint64_t time, enum event event, const uint64_t *values);

#define EMIT(stream, time, event, ...) \
	stream_put(stream, time, event, (const uint64_t[]){ __VA_ARGS__ })
#define REF(pointer) ((uintptr_t)(pointer))

#endif
