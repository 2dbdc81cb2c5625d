/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The input of a reader: all CTF traces under one directory, as a list of data streams. A data
 * stream may span several files, because of rotation or snapshots.
 *
 * This directory reads CTF 1.8 and CTF 2, and knows nothing of EFA. Its parts, in order of use:
 *
 * - ctf/open.h builds a struct ctf_trace. It finds the traces (ctf/discover.h) and loads each one
 *   (ctf/loader.h). Under MPI, it first assigns them to ranks (ctf/partition.h).
 * - ctf/metadata.h turns each metadata file into a trace class (ctf/trace_class.h).
 * - ctf/reading.h describes one pass over the data streams: a time range and a set of event
 *   classes.
 * - ctf/packet.h iterates over a data stream's packets, and ctf/cursor.h over a packet's event
 *   records. Both decode (ctf/decoder.h) from a buffer (ctf/packet_buffer.h).
 * - ctf/merge.h yields the event records in time order. ctf/for_each_packet.h yields them
 * unordered, on several threads.
 * - ctf/value.h reads the fields of an event record.
 */

#ifndef CTF_TRACE_H
#define CTF_TRACE_H

#include <stdatomic.h>

#include "base/comm.h"
#include "ctf/trace_class.h"

/* A data stream file. */
struct ctf_file {
	const char *path;
	/* In bytes, when the trace was opened. Data that is appended later is ignored. */
	uint64_t size;
	/* The total size of the files before this one in the trace's `files`. */
	uint64_t base;
	const struct ctf_trace_class *trace_class;
	/* The data stream class ID, from the first packet. */
	uint64_t stream_class_id;
	/* The data stream ID, from the first packet. */
	uint64_t stream_id;
	/* The beginning timestamp of the first packet. */
	uint64_t begin_cycles;
	/* False if the packet lacks that ID or timestamp. The file is then a whole data stream. */
	bool has_stream_id;
	/* A bit for each enum ctf_damage that has been reported for this file. */
	atomic_uint warned;
};

/* A data stream. */
struct ctf_stream {
	/* A slice of the trace's `files`, in time order. */
	struct ctf_file *files;
	size_t file_count;
};

/* Every rank has all trace classes and event classes, but only its own files and data streams. */
struct ctf_trace {
	/* Owns the arrays below, and the trace classes. */
	struct arena arena;
	const struct comm *comm;
	/* The trace class of each metadata file, by its `index`. */
	struct ctf_trace_class **trace_classes;
	/* The event classes of all trace classes, by their `index`. */
	const struct ctf_event_class **event_classes;
	struct ctf_file *files;
	/* This order breaks ties between event records that have the same timestamp. */
	struct ctf_stream *streams;
	size_t trace_class_count, event_class_count, file_count, stream_count;
	/* The total size of `files`. */
	uint64_t bytes;
	/* Reports data that is skipped because it cannot be read. Any thread may call it. */
	void (*warn)(const char *path, const char *text);
	/* The number of warnings so far. */
	atomic_uint warnings;
	/* The part of `warnings` that ctf_allreduce_warnings() added from other ranks. */
	unsigned int remote_warnings;
};

/* Counts a warning, and passes it to the trace's `warn`. */
void ctf_warn(struct ctf_trace *trace, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Collective. Sets `warnings` to the total of all ranks. */
void ctf_allreduce_warnings(struct ctf_trace *trace);

/* Orders trace classes, and so their data streams. Returns 0 if both describe the same trace. */
int ctf_trace_class_compare(const struct ctf_trace_class *a, const struct ctf_trace_class *b);

enum ctf_damage {
	/* The file ends inside a packet. */
	CTF_TRUNCATED,
	/* An event record cannot be decoded, so the rest of its packet is skipped. */
	CTF_BAD_EVENT,
	/* A packet's header or context is invalid, so the rest of the file is skipped. */
	CTF_BAD_PACKET,
	/* The first packet is invalid, so the whole file is skipped. */
	CTF_BAD_FILE,
};

/* Warns once for each file and kind of damage, however many passes read the file. */
void ctf_warn_damage(struct ctf_trace *trace, struct ctf_file *file, uint64_t offset,
		     const char *cause, enum ctf_damage damage);

#endif /* CTF_TRACE_H */
