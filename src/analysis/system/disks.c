/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles the block_rq_* events. A request is identified by its disk and its first sector. */

#include "config.h"

#include "analysis/system/disks.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/system/tasks.h"

#define SECTOR_BYTES 512
/* The kernel's MINORBITS: the width of the minor number in a dev_t. */
#define MINOR_BITS 20
/* Bits of lttng-modules' field `rwbs`. */
#define RWBS_WRITE 1
#define RWBS_DISCARD 2

/* The indexes of the fields in the rules below. */
enum {
	DEVICE = CPU_ID + 1,
	DISK_NAME,
	SECTOR,
	SECTORS,
	RWBS,
	TID,
	COMM,
	FIELD_COUNT,
};

struct pending_request {
	const struct thread *thread;
	/* When it was issued to the driver, or CTF_NO_TIME while it is only queued. */
	int64_t issued;
	/* How many of its sectors have not completed. */
	uint32_t sectors;
};

static struct device *get_disk(struct kernel_state *kernel, const struct event *event)
{
	uint32_t id = field_signed(event, DEVICE);
	struct device *disk = hash_table_get(&kernel->disks, kernel->pass.class->host, id);

	if (!disk) {
		char name[sizeof("4095,1048575")];
		int len = snprintf(name, sizeof(name), "%u,%u", id >> MINOR_BITS,
				   id & ((1U << MINOR_BITS) - 1));

		disk = kernel_add_device(kernel, &kernel->results->disks,
					 &kernel->results->disk_count, id);
		disk->name = arena_strndup(&kernel->results->arena, name, len);
		hash_table_put(&kernel->disks, kernel->pass.class->host, id, disk);
	}
	return disk;
}

static void on_statedump(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct device *disk = get_disk(kernel, event);

	disk->name = pass_text(&kernel->pass, event, DISK_NAME, disk->name);
}

/* A flush, a discard and a command to the device move none of the disk's data. */
static bool moves_data(const struct event *event)
{
	return (uint32_t)field_signed(event, SECTORS) &&
	       !(field_signed(event, RWBS) & RWBS_DISCARD);
}

/*
 * Handles an insertion or an issue. A request belongs to the thread that inserted it, if the trace
 * has that, because a kernel worker often issues it.
 */
static void record_request(struct kernel_state *kernel, const struct event *event, bool is_issue)
{
	uint64_t sector = field_signed(event, SECTOR);
	struct pending_request *request;
	uintptr_t disk;

	if (!moves_data(event))
		return;
	disk = (uintptr_t)get_disk(kernel, event);
	request = hash_table_get(&kernel->requests, disk, sector);
	if (!request) {
		request = memory_zalloc(1, sizeof(*request));
		hash_table_put(&kernel->requests, disk, sector, request);
	}
	if (!is_issue || !request->thread || request->issued != CTF_NO_TIME) {
		struct task *task = task_get(kernel, field_pid(event, TID));

		if (task)
			task->thread->name =
				pass_text(&kernel->pass, event, COMM, task->thread->name);
		request->thread = task ? task->thread : NULL;
	}
	request->issued = is_issue ? kernel->pass.now : CTF_NO_TIME;
	request->sectors = field_signed(event, SECTORS);
}

static void on_insert(void *state, const struct event *event)
{
	record_request(state, event, false);
}

static void on_issue(void *state, const struct event *event)
{
	record_request(state, event, true);
}

static void emit_request(struct kernel_state *kernel, struct disk_request request)
{
	const struct pass *pass = &kernel->pass;
	bool has_begin = request.begin != CTF_NO_TIME;

	if (has_begin)
		request.begin = pass_align(pass, request.disk->trace_class, request.begin);
	request.end = pass_align(pass, request.disk->trace_class, request.end);
	if (pass_in_range(pass, has_begin ? request.begin : request.end, request.end))
		kernel->sink->disk(kernel->arg, &request);
}

static void on_complete(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	uint32_t sectors = field_signed(event, SECTORS);
	struct disk_request done = { .begin = CTF_NO_TIME,
				     .end = kernel->pass.now,
				     .sector = field_signed(event, SECTOR),
				     .bytes = (uint64_t)sectors * SECTOR_BYTES,
				     .is_write = field_signed(event, RWBS) & RWBS_WRITE };
	struct pending_request *request;

	if (!moves_data(event))
		return;
	done.disk = get_disk(kernel, event);
	request = hash_table_remove(&kernel->requests, (uintptr_t)done.disk, done.sector);
	if (request) {
		done.thread = request->thread;
		done.begin = request->issued;
	}
	/* A driver may complete a request in parts. */
	if (request && request->sectors > sectors) {
		request->sectors -= sectors;
		request = hash_table_put(&kernel->requests, (uintptr_t)done.disk,
					 done.sector + sectors, request);
	}
	free(request);
	emit_request(kernel, done);
}

static const struct field_spec statedump_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[DEVICE] = REQUIRED("dev"),
	[DISK_NAME] = OPTIONAL_TEXT("diskname"),
};

static const struct field_spec request_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[DEVICE] = REQUIRED("dev"),
	[SECTOR] = REQUIRED("sector"),
	[SECTORS] = REQUIRED("nr_sector"),
	[RWBS] = REQUIRED("rwbs"),
	[TID] = OPTIONAL("tid"),
	[COMM] = OPTIONAL_TEXT("comm"),
};

static const struct event_rule rules[] = {
	{ "lttng_statedump_block_device", on_statedump, .fields = FIELD_LIST(statedump_fields) },
	{ "block_rq_insert", on_insert, .fields = FIELD_LIST(request_fields) },
	{ "block_rq_issue", on_issue, .fields = FIELD_LIST(request_fields) },
	{ "block_rq_complete", on_complete, .fields = FIELD_LIST(request_fields) },
	{ 0 },
};

const struct event_source disk_source = { .rules = rules };
