/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Threads take one packet at a time, so that even a single data stream keeps them all busy. */

#include "config.h"

#include "ctf/for_each_packet.h"

#include <pthread.h>

#include "base/parallel.h"

/* Small enough to stay in a core's private cache between pread() and decoding. */
#define READ_SIZE (128 << 10)

struct packet_dispatch {
	struct ctf_reading *reading;
	void (*visit)(struct ctf_cursor *cursor, void *part);
	char *parts;
	size_t part_size;
	pthread_mutex_t lock;
	/* `lock` protects these two. */
	struct ctf_packet_iter iter;
	size_t streams_begun;
};

/*
 * If the packet needs the clock value of the previous one, its data stream must be decoded in
 * order. The iterator then moves to `rest`, and the calling thread reads the remaining packets.
 */
static bool next_packet(struct packet_dispatch *dispatch, struct ctf_packet *packet,
			struct ctf_packet_iter *rest)
{
	const struct ctf_trace *trace = dispatch->reading->trace;
	struct ctf_packet_iter *iter = &dispatch->iter;
	bool found;

	pthread_mutex_lock(&dispatch->lock);
	while (!(found = iter->stream && ctf_packet_iter_next(iter, packet)) &&
	       dispatch->streams_begun < trace->stream_count) {
		ctf_packet_buffer_free(&iter->buffer);
		*iter = (struct ctf_packet_iter){
			.reading = dispatch->reading,
			.stream = &trace->streams[dispatch->streams_begun++]
		};
	}
	if (found && !packet->is_independent) {
		*rest = *iter;
		*iter = (struct ctf_packet_iter){ 0 };
	}
	pthread_mutex_unlock(&dispatch->lock);
	return found;
}

static void run_worker(void *arg, size_t task, unsigned int worker)
{
	struct packet_dispatch *dispatch = arg;
	struct ctf_cursor cursor = { .reading = dispatch->reading, .read_size = READ_SIZE };
	struct ctf_packet_iter rest = { 0 };
	struct ctf_packet packet;

	(void)task;
	while (next_packet(dispatch, &packet, &rest)) {
		cursor.event.buffer.roles.values[CTF_ROLE_TIMESTAMP] = 0;
		do {
			ctf_cursor_set_packet(&cursor, &packet);
			dispatch->visit(&cursor, dispatch->parts + worker * dispatch->part_size);
		} while (rest.stream && ctf_packet_iter_next(&rest, &packet));
		ctf_packet_buffer_free(&rest.buffer);
		rest = (struct ctf_packet_iter){ 0 };
	}
	ctf_cursor_free(&cursor);
}

void ctf_for_each_packet(struct ctf_reading *reading,
			 void (*visit)(struct ctf_cursor *cursor, void *part), void *parts,
			 size_t part_size)
{
	struct packet_dispatch dispatch = { reading, visit, parts, part_size,
					    .lock = PTHREAD_MUTEX_INITIALIZER };

	parallel_run(reading->threads, reading->threads, run_worker, &dispatch);
	ctf_packet_buffer_free(&dispatch.iter.buffer);
}
