/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads a metadata file, strips its packet headers, and runs the stages on its text. */

#include "config.h"

#include "ctf/metadata.h"

#include <byteswap.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctf/compile.h"
#include "ctf/json.h"
#include "ctf/resolve.h"
#include "ctf/tsdl.h"

#define PACKET_MAGIC 0x75d11d57
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The header of a metadata packet: the offsets of its fields, and its size, in bytes. */
enum {
	CONTENT_SIZE_OFFSET = 24,
	PACKET_SIZE_OFFSET = 28,
	SCHEMES_OFFSET = 32,
	MAJOR_OFFSET = 35,
	CTF1_HEADER_SIZE = 37,
	CTF2_HEADER_SIZE = 44
};

char *ctf_metadata_read(const char *path, size_t *size, struct errmsg *errmsg)
{
	struct stat status;
	char *bytes;
	FILE *file;

	if (stat(path, &status) || access(path, R_OK)) {
		errmsg_set(errmsg, "%m");
		return NULL;
	}
	if (status.st_size > CTF_METADATA_MAX) {
		errmsg_set(errmsg, "it is over %d MiB, which is the limit", CTF_METADATA_MAX >> 20);
		return NULL;
	}
	bytes = memory_resize(NULL, status.st_size, 1);
	file = fopen(path, "re");
	*size = file ? fread(bytes, 1, status.st_size, file) : 0;
	if (file)
		fclose(file);
	return bytes;
}

static uint32_t u32_at(const char *bytes, bool swapped)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return swapped ? bswap_32(word) : word;
}

static bool is_packet(const char *bytes, size_t size)
{
	return size >= sizeof(uint32_t) &&
	       (u32_at(bytes, false) == PACKET_MAGIC || u32_at(bytes, true) == PACKET_MAGIC);
}

bool ctf_metadata_is_empty(const char *bytes, size_t size)
{
	bool swapped;

	if (size < CTF1_HEADER_SIZE || !is_packet(bytes, size))
		return !size;
	swapped = u32_at(bytes, false) != PACKET_MAGIC;
	return u32_at(bytes + CONTENT_SIZE_OFFSET, swapped) / 8 <=
		       (bytes[MAJOR_OFFSET] == 2 ? CTF2_HEADER_SIZE : CTF1_HEADER_SIZE) &&
	       size <= u32_at(bytes + PACKET_SIZE_OFFSET, swapped) / 8;
}

/* Concatenates the content of all packets into `text`, and returns its length. */
static size_t join_packets(struct ctf_builder *builder, const char *bytes, size_t size, char *text)
{
	size_t len = 0;

	for (size_t at = 0; at < size;) {
		const char *packet = bytes + at;
		size_t left = size - at, header, content, total;
		bool swapped;

		if (left < CTF1_HEADER_SIZE ||
		    (packet[MAJOR_OFFSET] == 2 && left < CTF2_HEADER_SIZE)) {
			builder->is_truncated = true;
			break;
		}
		swapped = u32_at(packet, false) != PACKET_MAGIC;
		header = packet[MAJOR_OFFSET] == 2 ? CTF2_HEADER_SIZE : CTF1_HEADER_SIZE;
		content = u32_at(packet + CONTENT_SIZE_OFFSET, swapped) / 8;
		total = u32_at(packet + PACKET_SIZE_OFFSET, swapped) / 8;
		if (!is_packet(packet, left) || content < header || total < content)
			ctf_fail(builder, "there is no valid packet at byte %zu", at);
		if (packet[SCHEMES_OFFSET] || packet[SCHEMES_OFFSET + 1])
			ctf_fail(builder, "it is compressed or encrypted");
		builder->is_truncated = content > left;
		content = builder->is_truncated ? left : content;
		memcpy(text + len, packet + header, content - header);
		len += content - header;
		at += total;
	}
	return len;
}

static void parse(struct ctf_builder *builder, const char *text, size_t size)
{
	size_t start = 0;

	if (is_packet(text, size)) {
		char *joined = arena_alloc(&builder->scratch, size);

		size = join_packets(builder, text, size, joined);
		text = joined;
	}
	if (size >= strlen(BYTE_ORDER_MARK) &&
	    !memcmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))) {
		text += strlen(BYTE_ORDER_MARK);
		size -= strlen(BYTE_ORDER_MARK);
	}
	while (start < size && isspace((unsigned char)text[start]))
		start++;
	if (start == size)
		ctf_fail(builder, "it is empty: the tracer was stopped before it wrote any");
	if (text[start] == RECORD_SEPARATOR)
		ctf_parse_json(builder, text + start, size - start);
	else
		ctf_parse_tsdl(builder, text, size);
}

/*
 * A parse error in truncated metadata is not fatal: the complete declarations may well describe
 * every event record in the trace.
 */
static bool build(struct ctf_builder *builder, const char *bytes, size_t size)
{
	if (!setjmp(builder->failure))
		parse(builder, bytes, size);
	else if (!builder->is_truncated || !builder->trace_class->event_class_count)
		return false;
	builder->position_unit = "";
	builder->complexity = 0;
	if (setjmp(builder->failure))
		return false;
	ctf_resolve(builder);
	ctf_compile(builder);
	return true;
}

struct ctf_trace_class *ctf_metadata_parse(const char *bytes, size_t size, bool *is_truncated,
					   struct errmsg *errmsg)
{
	struct ctf_trace_class *tc = memory_zalloc(1, sizeof(*tc));
	struct ctf_builder builder = { .trace_class = tc, .errmsg = errmsg, .position_unit = "" };
	bool built = build(&builder, bytes, size);

	*is_truncated = builder.is_truncated;
	if (builder.cleanup_arg)
		builder.cleanup(builder.cleanup_arg);
	arena_free(&builder.scratch);
	if (built)
		return tc;
	ctf_trace_class_free(tc);
	return NULL;
}
