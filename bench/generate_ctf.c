/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The generator's metadata and stream files. The fields are those of efa_tp_def.h. */

#include <endian.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "generate_ctf.h"

#define FIELDS_MAX 17
#define HEAD_BYTES (4 + 16 + 4 + 8 + 6 * 8 + 4)
#define EXTENDED 65535

/* `bytes` is 0 for a string. `count` is the length of an array, or else 0. */
struct field {
	const char *name, *type;
	uint8_t bytes, count;
};

/* clang-format off */
#define U(bits, name) { #name, "u" #bits, bits / 8, 0 }
#define S(bits, name) { #name, "s" #bits, bits / 8, 0 }
#define X(bits, name) { #name, "x" #bits, bits / 8, 0 }
#define TEXT(name) { #name, "string", 0, 0 }
/* Declares only the labels that the generator uses. */
#define ENUM(name, label) { #name, "enum : u8 { " label " }", 1, 0 }

#define HOT U(32, ep), U(32, seq)
#define LATE HOT, U(32, op), U(32, time32)
#define HIGH U(32, time_high)
#define CALL LATE, X(16, flags), S(32, peer), X(64, context), U(64, len)
#define BEGIN CALL, X(64, tag)
#define PATH U(8, card), U(16, qpn), U(16, ah), U(16, peer_qpn)
#define TYPE ENUM(type, "none = 0, EAGER_TAGRTM = 65")
#define HEADER U(16, len), TYPE, S(32, msg_id)
#define COMPLETION HOT, U(32, op), X(16, flags), S(32, peer), S(64, len)
#define END COMPLETION, X(64, tag), X(64, data)
#define SPAN U(64, time), U(64, duration)
#define KIND ENUM(kind, "send = 1")
#define OF_PROCESS U(64, time), U(32, process)

static const struct {
	const char *name;
	struct field fields[FIELDS_MAX + 1];
} events[EVENT_KINDS] = {
	[RECORD_OPTIONS] = { "record_options", { TEXT(version), TEXT(host), TEXT(job),
		TEXT(command), TEXT(level), TEXT(events), TEXT(filter), TEXT(ranks), U(64, delay),
		U(64, duration), U(64, max_size), U(8, flight), U(64, stall), U(8, force_verbs),
		U(8, software), U(64, buffer), U(32, cpus) } },
	[RECORD_CLOCK] = { "record_clock", { TEXT(moment), U(64, time), U(64, realtime),
		U(64, error), S(64, sync_error) } },
	[RECORD_EXIT] = { "record_exit", { S(32, pid), S(32, rank), U(8, orderly) } },
	[RECORD_STATUS] = { "record_status", { S(32, pid), S(32, rank), S(32, code),
		S(32, signal) } },
	[SETUP_PROCESS] = { "setup_process", { OF_PROCESS, U(16, schema), TEXT(host), S(32, pid),
		TEXT(command), S(32, rank), S(32, ranks), TEXT(rank_source),
		U(16, libfabric_major), U(16, libfabric_minor), TEXT(library) } },
	[SETUP_DOMAIN] = { "setup_domain", { OF_PROCESS, U(32, domain), TEXT(provider),
		TEXT(fabric), TEXT(name), TEXT(nic), U(8, software) } },
	[SETUP_QUEUE] = { "setup_queue", { U(64, time), U(32, domain), U(32, queue),
		ENUM(format, "data = 3, tagged = 4"), U(64, size) } },
	[SETUP_CARD] = { "setup_card", { OF_PROCESS, U(8, card), TEXT(name), TEXT(gid),
		TEXT(sysfs), U(8, software) } },
	[SETUP_QP] = { "setup_qp", { U(64, time), U(32, ep), U(8, card), U(16, qpn),
		X(32, qkey) } },
	[SETUP_HANDLE] = { "setup_handle", { OF_PROCESS, U(8, card), U(16, ah), TEXT(gid) } },
	[SETUP_ENDPOINT] = { "setup_endpoint", { U(64, time), U(32, domain), U(32, ep),
		ENUM(type, "rdm = 3"), X(64, caps), TEXT(address), U(32, table), U(32, tx_queue),
		U(32, rx_queue), { "counters", "u32", 4, 6 },
		ENUM(packets, "headers = 1, no_headers = 2"), U(32, prefix) } },
	[SETUP_ADDRESS] = { "setup_address", { U(64, time), U(32, table), S(32, peer),
		TEXT(address) } },
	[SETUP_REGION] = { "setup_region", { SPAN, U(32, domain), U(32, region), X(64, addr),
		U(64, len), X(64, access), X(64, key), ENUM(memory, "system = 0") } },
	[SETUP_CLOSED] = { "setup_closed", { U(32, id), U(32, last_op_seq),
		U(32, last_packet_seq) } },
	[OP_RECV] = { "op_recv", { BEGIN, X(64, ignore), HIGH } },
	[OP_SEND] = { "op_send", { BEGIN, X(64, data), HIGH } },
	[OP_WRITE] = { "op_write", { CALL, X(64, addr), X(64, key), X(64, data), HIGH } },
	[OP_REMOTE_WRITE] = { "op_remote_write", { COMPLETION, X(64, data) } },
	[OP_END] = { "op_end", { END } },
	[WAIT_GAP] = { "wait_gap", { U(32, domain), U(32, seq), SPAN } },
	[WAIT_IDLE] = { "wait_idle", { U(32, domain), U(32, seq), SPAN } },
	[PACKET_SEND] = { "packet_send", { LATE, U(32, wr), PATH, HEADER, HIGH } },
	[PACKET_WRITE] = { "packet_write", { LATE, U(32, wr), PATH, U(32, len), X(64, addr),
		X(32, key), U(8, has_data), X(32, data), HIGH } },
	[PACKET_REMOTE_WRITE] = { "packet_remote_write", { HOT, PATH, U(32, len), X(32, data) } },
	[PACKET_DONE] = { "packet_done", { HOT, U(32, wr) } },
	[PACKET_SOURCE] = { "packet_source", { HOT, PATH, { "gid", "x8", 1, 16 }, X(32, qkey) } },
	[PACKET_RECV] = { "packet_recv", { HOT, PATH, HEADER, X(64, tag) } },

	/* These events never occur. Declaring them tells a reader that they were enabled. */
	[OP_ERROR] = { "op_error", { END, X(64, context), KIND, S(32, status), S(32, vendor),
		U(64, overflow) } },
	[WAIT_BUSY] = { "wait_busy", { HOT, U(32, op), SPAN, U(64, calls), KIND, S(32, peer),
		U(8, ongoing) } },
	[PACKET_ERROR] = { "packet_error", { HOT, U(32, wr), PATH, KIND, TYPE, S(32, msg_id),
		S(32, send_id), S(32, recv_id), U(8, status), U(8, vendor) } },
};
/* clang-format on */

static const char stream_class[] =
	"typealias integer { size = 32; align = 8; map = clock.monotonic.value; } := stamp32;\n"
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := stamp64;\n"
	"stream { id = 0;\n"
	"	packet.context := struct { stamp64 timestamp_begin; stamp64 timestamp_end;\n"
	"		u64 content_size; u64 packet_size; u64 packet_seq_num;\n"
	"		u64 events_discarded; u32 cpu_id; };\n"
	"	event.header := struct { enum : u16 { compact = 0 ... 65534, extended = 65535 } id;\n"
	"		variant <id> { struct { stamp32 timestamp; } compact;\n"
	"			struct { u32 id; stamp64 timestamp; } extended; } v; };\n"
	"	event.context := struct { s32 _vpid; s32 _vtid; }; };\n";

static FILE *create(const struct host *host, const char *name)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", host->name, name);
	file = fopen(path, "w");
	if (!file)
		err(EXIT_FAILURE, "cannot create %s", path);
	return file;
}

static void finish(const struct host *host, FILE *file)
{
	if (ferror(file) || fclose(file))
		err(EXIT_FAILURE, "cannot write into %s", host->name);
}

static void print_uuid(FILE *file, const struct host *host)
{
	fputs("uuid = \"", file);
	for (int i = 0; i < 16; i++)
		fprintf(file, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", host->uuid[i]);
	fputs("\";\n", file);
}

void write_metadata(const struct host *host, bool has_packets)
{
	FILE *file;

	if (mkdir(host->name, 0777))
		err(EXIT_FAILURE, "cannot create %s", host->name);
	file = create(host, "metadata");
	fputs("/* CTF 1.8 */\n", file);
	for (int bits = 8; bits <= 64; bits *= 2)
		for (const char *type = "usx"; *type; type++)
			fprintf(file,
				"typealias integer { size = %d; align = 8; signed = %d; base = %d; } := %c%d;\n",
				bits, *type == 's', *type == 'x' ? 16 : 10, *type, bits);
	fputs("trace { major = 1; minor = 8; byte_order = le; ", file);
	print_uuid(file, host);
	fprintf(file,
		"	packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_id;\n"
		"		u64 stream_instance_id; }; };\n"
		"env { domain = \"ust\"; tracer_name = \"lttng-ust\"; tracer_major = 2;\n"
		"	tracer_minor = 13; trace_name = \"generated\"; hostname = \"%s\"; };\n"
		"clock { name = \"monotonic\"; freq = 1000000000; offset = %" PRIu64 ";\n\t",
		host->name, host->realtime - host->uptime);
	print_uuid(file, host);
	fprintf(file, "};\n%s", stream_class);
	for (int id = 0; id < (has_packets ? EVENT_KINDS : PACKET_SEND); id++) {
		fprintf(file,
			"event { name = \"efa:%s\"; id = %d; stream_id = 0; loglevel = 6;\n"
			"	fields := struct {",
			events[id].name, id);
		for (const struct field *field = events[id].fields; field->name; field++)
			fprintf(file, field->count ? " %s _%s[%d];" : " %s _%s;", field->type,
				field->name, field->count);
		fputs(" }; };\n", file);
	}
	finish(host, file);
}

/* Always writes 8 bytes, and advances by `bytes`. */
static char *put(char *at, uint64_t value, size_t bytes)
{
	value = htole64(value);
	memcpy(at, &value, sizeof(value));
	return at + bytes;
}

static void end_packet(struct stream *stream)
{
	uint64_t bits = 8 * (HEAD_BYTES + stream->size);
	const uint64_t words[] = { stream->cpu, stream->begin, stream->clock,
				   bits,	bits,	       stream->packets++,
				   0,		stream->cpu };
	char head[HEAD_BYTES + sizeof(uint64_t)], *at = put(head, 0xc1fc1fc1, 4);

	at = put(mempcpy(at, stream->host->uuid, sizeof(stream->host->uuid)), 0, 4);
	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
		at = put(at, words[i], 8);
	fwrite(head, HEAD_BYTES, 1, stream->file);
	fwrite(stream->packet, stream->size, 1, stream->file);
	stream->size = 0;
	stream->begin = stream->clock;
}

void stream_open(struct stream *stream, const struct host *host, uint32_t cpu)
{
	char name[32];

	snprintf(name, sizeof(name), "events_%" PRIu32, cpu);
	stream->file = create(host, name);
	stream->host = host;
	stream->cpu = cpu;
	stream->begin = stream->clock = host->uptime;
	stream->packets = 0;
}

void stream_close(struct stream *stream, uint64_t time)
{
	stream->clock = stream->host->uptime + time;
	end_packet(stream);
	finish(stream->host, stream->file);
}

void stream_put(struct stream *stream, uint64_t time, enum event event, const uint64_t *values)
{
	char *at;

	time += stream->host->uptime;
	if (stream->size >= PACKET_FULL)
		end_packet(stream);
	at = stream->packet + stream->size;
	if (time - stream->clock > UINT32_MAX)
		at = put(put(put(at, EXTENDED, 2), event, 4), time, 8);
	else
		at = put(put(at, event, 2), time, 4);
	at = put(put(at, stream->pid, 4), stream->pid, 4);
	for (const struct field *field = events[event].fields; field->name; field++, values++) {
		if (field->count)
			at = mempcpy(at, (const void *)*values, field->count * field->bytes);
		else if (field->bytes)
			at = put(at, *values, field->bytes);
		else
			at = stpcpy(at, (const char *)*values) + 1;
	}
	stream->size = at - stream->packet;
	stream->clock = time;
	stream->events++;
}
