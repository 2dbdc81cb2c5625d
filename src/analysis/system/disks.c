/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Requests to block devices, which are known by their disk and first sector. */

#include "config.h"

#include "analysis/system/disks.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/system/tasks.h"

#define SECTOR_BYTES 512
/* In a device number as the kernel has it. */
#define MINOR_BITS 20
/* Of lttng-modules' `rwbs`. */
#define RWBS_WRITE 1
#define RWBS_DISCARD 2

/* The places of the fields in the rules. */
enum {
	DEVICE = 1,
	SECTOR,
	SECTORS,
	RWBS,
	TID,
	COMM
};
enum {
	NAME = SECTOR
};

struct pending_request {
	const struct thread *thread;
	int64_t issued;
	uint32_t sectors;
};

static struct device *get_disk(struct pass *pass)
{
	struct kernel_state *kernel = kernel_of(pass);
	uint32_t id = pass_number(pass, DEVICE);
	struct device *disk = hash_table_get(&kernel->disks, pass->binding->host, id);

	if (!disk) {
		char name[sizeof("4095,1048575")];
		int len = snprintf(name, sizeof(name), "%u,%u", id >> MINOR_BITS,
				   id & ((1U << MINOR_BITS) - 1));

		disk = kernel_add_device(kernel, &kernel->results->disks,
					 &kernel->results->disk_count, id);
		disk->name = arena_strndup(&kernel->results->arena, name, len);
		hash_table_put(&kernel->disks, pass->binding->host, id, disk);
	}
	return disk;
}

static void on_statedump(struct pass *pass)
{
	struct device *disk = get_disk(pass);

	disk->name = pass_text(pass, NAME, disk->name);
}

/* A flush, a discard and a command to the device move none of the disk's data. */
static bool moves_data(const struct pass *pass)
{
	return (uint32_t)pass_number(pass, SECTORS) && !(pass_number(pass, RWBS) & RWBS_DISCARD);
}

/* The thread that issues a request is often a worker, and not the one that queued it. */
static void record_request(struct pass *pass, bool is_issue)
{
	struct kernel_state *kernel = kernel_of(pass);
	uint64_t sector = pass_number(pass, SECTOR);
	struct pending_request *request;
	uintptr_t disk;

	if (!moves_data(pass))
		return;
	disk = (uintptr_t)get_disk(pass);
	request = hash_table_get(&kernel->requests, disk, sector);
	if (!request) {
		request = memory_zalloc(1, sizeof(*request));
		hash_table_put(&kernel->requests, disk, sector, request);
	}
	if (!is_issue || !request->thread || request->issued != CTF_NO_TIME) {
		struct task *task = task_get(kernel, pass_id(pass, TID));

		if (task)
			task->thread->name = pass_text(pass, COMM, task->thread->name);
		request->thread = task ? task->thread : NULL;
	}
	request->issued = is_issue ? pass->now : CTF_NO_TIME;
	request->sectors = pass_number(pass, SECTORS);
}

static void on_insert(struct pass *pass)
{
	record_request(pass, false);
}

static void on_issue(struct pass *pass)
{
	record_request(pass, true);
}

static void on_complete(struct pass *pass)
{
	struct kernel_state *kernel = kernel_of(pass);
	uint32_t sectors = pass_number(pass, SECTORS);
	struct disk_request done = { .begin = CTF_NO_TIME,
				     .end = pass->now,
				     .sector = pass_number(pass, SECTOR),
				     .bytes = (uint64_t)sectors * SECTOR_BYTES,
				     .is_write = pass_number(pass, RWBS) & RWBS_WRITE };
	struct pending_request *request;

	if (!moves_data(pass))
		return;
	done.disk = get_disk(pass);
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
	if (pass_in_range(pass, done.begin == CTF_NO_TIME ? done.end : done.begin, done.end))
		kernel->sink->disk(kernel->arg, &done);
}

/* clang-format off */
#define REQUEST NEED("dev"), NEED("sector"), NEED("nr_sector"), NEED("rwbs"), MAYBE("tid"), MAYBE_TEXT("comm")

const struct rule disk_rules[] = {
	KERNEL_RULE("lttng_statedump_block_device", on_statedump, NEED("dev"), MAYBE_TEXT("diskname")),
	KERNEL_RULE("block_rq_insert", on_insert, REQUEST),
	KERNEL_RULE("block_rq_issue", on_issue, REQUEST),
	KERNEL_RULE("block_rq_complete", on_complete, REQUEST),
	{ 0 },
};
/* clang-format on */
