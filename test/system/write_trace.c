/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: write-trace DIR HOSTNAME [KERNEL-RELEASE]
 *
 * Writes a CTF 1.8 trace as lttng-modules would, from lines "TIME_NS CPU EVENT field=value ...".
 * The event "lost count=N" stands for N that the tracer dropped on that CPU, until that time.
 */

#include <endian.h>
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CPUS_MAX 256
#define WORDS_MAX 16
#define PACKET_FULL 65536
#define TEXT_MAX 1024
#define COMM_BYTES 16
#define EXTENDED 65535

/*
 * A field is a type and a name. The types are i and u for 32 bits; l, q and x for 64, signed,
 * unsigned and hex; c for a thread's name; and s for a string. A capital makes it a context.
 */
#define WAKEUP "c:comm i:tid i:prio i:target_cpu"
#define PROCESS "c:comm i:tid i:prio"
#define OBJECT "x:call_site x:ptr q:bytes_req q:bytes_alloc u:gfp_flags"
#define REQUEST "u:dev q:sector u:nr_sector u:bytes i:tid u:rwbs c:comm"
#define CALLER "I:vpid I:vtid "

static struct class
{
	const char *name, *fields;
	bool is_used;
} classes[] = {
#define CLASS(name, fields)         \
	{                           \
		name, fields, false \
	}
	CLASS("sched_switch",
	      "c:prev_comm i:prev_tid i:prev_prio l:prev_state c:next_comm i:next_tid i:next_prio"),
	CLASS("sched_waking", WAKEUP),
	CLASS("sched_wakeup", WAKEUP),
	CLASS("sched_wakeup_new", WAKEUP),
	CLASS("sched_process_fork",
	      "c:parent_comm i:parent_tid i:parent_pid c:child_comm i:child_tid i:child_pid"),
	CLASS("sched_process_exec", "s:filename i:tid i:old_tid"),
	CLASS("sched_process_exit", PROCESS),
	CLASS("sched_process_free", PROCESS),
	CLASS("lttng_statedump_process_state",
	      "i:tid i:pid i:ppid c:name i:type i:mode i:submode i:status u:cpu"),
	CLASS("lttng_statedump_process_pid_ns", "i:tid i:vtid i:vpid i:vppid i:ns_level u:ns_inum"),
	CLASS("lttng_statedump_block_device", "u:dev s:diskname"),
	CLASS("syscall_entry_read", "u:fd q:count"),
	CLASS("syscall_exit_read", "l:ret x:buf"),
	CLASS("compat_syscall_entry_close", "u:fd"),
	CLASS("compat_syscall_exit_close", "l:ret"),
	CLASS("irq_handler_entry", "i:irq s:name"),
	CLASS("irq_handler_exit", "i:irq i:ret"),
	CLASS("irq_softirq_entry", "u:vec"),
	CLASS("irq_softirq_exit", "u:vec"),
	CLASS("kmem_kmalloc", OBJECT),
	CLASS("kmem_cache_alloc_node", OBJECT " i:node"),
	CLASS("kmem_kfree", "x:call_site x:ptr"),
	CLASS("kmem_cache_free", "x:call_site x:ptr"),
	CLASS("kmem_mm_page_alloc", "x:page q:pfn u:order u:gfp_flags i:migratetype"),
	CLASS("kmem_mm_page_free", "x:page q:pfn u:order"),
	CLASS("block_rq_insert", REQUEST),
	CLASS("block_rq_issue", REQUEST),
	CLASS("block_rq_complete", "u:dev q:sector u:nr_sector i:error u:rwbs"),
	CLASS("lttng_ust_cyg_profile:func_entry", CALLER "x:addr x:call_site"),
	CLASS("lttng_ust_cyg_profile:func_exit", CALLER "x:addr x:call_site"),
	CLASS("lttng_ust_cyg_profile_fast:func_entry", CALLER "x:addr"),
	CLASS("lttng_ust_cyg_profile_fast:func_exit", CALLER),
	{ 0 },
};

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; align = 8; signed = false; encoding = UTF8; } := c;\n"
	"typealias integer { size = 16; align = 8; signed = false; } := h;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := i;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := u;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := l;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := q;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := x;\n"
	"typealias string := s;\n"
	"trace { major = 1; minor = 8; byte_order = le;\n"
	"	packet.header := struct { u magic; u stream_id; q stream_instance_id; }; };\n"
	"clock { name = monotonic; uuid = \"00000000-0000-4000-8000-000000000000\";\n"
	"	freq = 1000000000; offset = 0; absolute = true; };\n"
	"typealias integer { size = 32; align = 8; map = clock.monotonic.value; } := time32;\n"
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;\n"
	"stream { id = 0;\n"
	"	packet.context := struct { time64 timestamp_begin; time64 timestamp_end;\n"
	"		q content_size; q packet_size; q packet_seq_num; q events_discarded; u cpu_id; };\n"
	"	event.header := struct { enum : h { compact = 0 ... 65534, extended = 65535 } id;\n"
	"		variant <id> { struct { time32 timestamp; } compact;\n"
	"			struct { u id; time64 timestamp; } extended; } v; }; };\n";

#define HEAD_BYTES (4 + 4 + 8 + 6 * 8 + 4)

static struct stream {
	uint32_t cpu;
	FILE *file;
	uint64_t begin, clock, packets, lost;
	size_t size;
	char events[PACKET_FULL + WORDS_MAX * TEXT_MAX];
} streams[CPUS_MAX];
static size_t stream_count;

static FILE *create(const char *name)
{
	FILE *file = fopen(name, "w");

	if (!file)
		err(EXIT_FAILURE, "cannot create %s", name);
	return file;
}

static void finish(FILE *file)
{
	if (ferror(file) || fclose(file))
		err(EXIT_FAILURE, "cannot write the trace");
}

static void put(struct stream *stream, uint64_t value, size_t bytes)
{
	value = htole64(value);
	memcpy(stream->events + stream->size, &value, bytes);
	stream->size += bytes;
}

static void end_packet(struct stream *stream, uint64_t end)
{
	uint64_t bits = 8 * (HEAD_BYTES + stream->size);
	const uint64_t head[] = { 0xc1fc1fc1, stream->cpu,	 stream->begin, end,	    bits,
				  bits,	      stream->packets++, stream->lost,	stream->cpu };
	uint64_t words[sizeof(head) / sizeof(*head)];

	for (size_t i = 0; i < sizeof(head) / sizeof(*head); i++)
		words[i] = htole64(head[i]);
	fwrite(words, HEAD_BYTES, 1, stream->file);
	fwrite(stream->events, stream->size, 1, stream->file);
	stream->size = 0;
	stream->begin = stream->clock = end;
}

static struct stream *stream_of(uint32_t cpu, uint64_t begin)
{
	struct stream *stream = streams;
	char name[32];

	while (stream < streams + stream_count && stream->cpu != cpu)
		stream++;
	if (stream < streams + stream_count)
		return stream;
	if (stream_count++ == CPUS_MAX)
		errx(EXIT_FAILURE, "there are over %d CPUs", CPUS_MAX);
	snprintf(name, sizeof(name), "channel0_%" PRIu32, cpu);
	stream->cpu = cpu;
	stream->file = create(name);
	stream->begin = stream->clock = begin;
	/* So that a reader knows that the count of lost events starts at 0. */
	end_packet(stream, begin);
	return stream;
}

/* Takes the field's word away from the others. */
static const char *take_value(char **words, const char *name, size_t len)
{
	for (size_t i = 0; i < WORDS_MAX; i++) {
		const char *word = words[i];

		if (word && !strncmp(word, name, len) && word[len] == '=') {
			words[i] = NULL;
			return word + len + 1;
		}
	}
	return "";
}

static const char *next_field(const char *field)
{
	field += strcspn(field, " ");
	return field + strspn(field, " ");
}

static void put_event(struct stream *stream, uint64_t time, const char *name, char **words)
{
	struct class *class = classes;

	while (class->name && strcmp(class->name, name) != 0)
		class ++;
	if (!class->name)
		errx(EXIT_FAILURE, "there is no event %s", name);
	class->is_used = true;
	if (time - stream->clock > UINT32_MAX) {
		put(stream, EXTENDED, 2);
		put(stream, class - classes, 4);
		put(stream, time, 8);
	} else {
		put(stream, class - classes, 2);
		put(stream, time, 4);
	}
	stream->clock = time;
	for (const char *field = class->fields; *field; field = next_field(field)) {
		const char *value = take_value(words, field + 2, strcspn(field + 2, " "));
		size_t len = strnlen(value, *field == 'c' ? COMM_BYTES - 1 : TEXT_MAX - 1);
		size_t size = *field == 'c' ? COMM_BYTES : len + 1;

		if (strchr("cs", *field)) {
			memcpy(memset(stream->events + stream->size, 0, size), value, len);
			stream->size += size;
		} else {
			put(stream, strtoull(value, NULL, 0), strchr("lqx", *field) ? 8 : 4);
		}
	}
}

static void declare_fields(FILE *file, const char *scope, const char *fields, bool contexts)
{
	fprintf(file, "\t%s := struct {", scope);
	for (const char *field = fields; *field; field = next_field(field))
		if ((*field == 'I') == contexts)
			fprintf(file, " %c _%.*s%s;", contexts ? 'i' : *field,
				(int)strcspn(field + 2, " "), field + 2,
				*field == 'c' ? "[16]" : "");
	fputs(" };\n", file);
}

/* Only the events that were used, as if no others had been enabled. */
static void write_metadata(const char *host, const char *release)
{
	FILE *file = create("metadata");

	fprintf(file,
		"%senv { hostname = \"%s\"; domain = \"kernel\"; sysname = \"Linux\";\n"
		"	kernel_release = \"%s\"; tracer_name = \"lttng-modules\";\n"
		"	tracer_major = 2; tracer_minor = 13; tracer_patchlevel = 0; };\n",
		preamble, host, release);
	for (const struct class *class = classes; class->name; class ++) {
		if (!class->is_used)
			continue;
		fprintf(file, "event { name = \"%s\"; id = %td; stream_id = 0;\n", class->name,
			class - classes);
		if (*class->fields == 'I')
			declare_fields(file, "context", class->fields, true);
		declare_fields(file, "fields", class->fields, false);
		fputs("};\n", file);
	}
	finish(file);
}

int main(int argc, char **argv)
{
	uint64_t first = UINT64_MAX, last = 0;
	char line[4096];

	if (argc < 3)
		errx(2, "usage: write-trace DIR HOSTNAME [KERNEL-RELEASE]");
	if (chdir(argv[1]))
		err(EXIT_FAILURE, "cannot enter %s", argv[1]);
	while (fgets(line, sizeof(line), stdin)) {
		char *words[WORDS_MAX] = { strtok(line, " \t\n") };
		struct stream *stream;
		uint64_t time;

		if (!words[0])
			continue;
		for (size_t i = 1; i < WORDS_MAX; i++)
			words[i] = strtok(NULL, " \t\n");
		if (!words[2])
			errx(EXIT_FAILURE, "the line of %s has no event", words[0]);
		time = strtoull(words[0], NULL, 10);
		first = first == UINT64_MAX ? time : first;
		last = time > last ? time : last;
		stream = stream_of(strtoul(words[1], NULL, 10), first);
		if (strcmp(words[2], "lost") != 0) {
			if (stream->size >= PACKET_FULL)
				end_packet(stream, time);
			put_event(stream, time, words[2], words);
		} else {
			stream->lost += strtoull(take_value(words, "count", 5), NULL, 10);
			end_packet(stream, time);
		}
		for (size_t i = 3; i < WORDS_MAX; i++)
			if (words[i])
				errx(EXIT_FAILURE, "%s has no field for %s", words[2], words[i]);
	}
	for (size_t i = 0; i < stream_count; i++) {
		end_packet(&streams[i], last);
		finish(streams[i].file);
	}
	write_metadata(argv[2], argc > 3 ? argv[3] : "6.1.0");
	return 0;
}
