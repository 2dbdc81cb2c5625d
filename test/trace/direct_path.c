/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Preloaded before the software device, this gives libfabric the queue memory
 * that turns data path direct on. No NIC reads that memory.
 */

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#define ENTRIES 32768

/* The first fields of libefa's efadv_cq_attr and efadv_wq_attr. */
struct queue {
	uint64_t comp_mask;
	void *buffer;
	uint32_t entry_size, entries;
	void *doorbell;
};

struct work_queue {
	struct queue queue;
	uint32_t max_batch;
};

static void *zeroes(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static struct queue queue_of(uint32_t entry_size)
{
	return (struct queue){ 0, zeroes((size_t)ENTRIES * entry_size), entry_size, ENTRIES,
			       zeroes(sizeof(uint32_t)) };
}

int efadv_query_cq(void *cq, struct queue *attr, uint32_t size)
{
	(void)cq, (void)size;
	*attr = queue_of(32);
	return 0;
}

int efadv_query_qp_wqs(void *qp, struct work_queue *send, struct work_queue *recv, uint32_t size)
{
	(void)qp, (void)size;
	*send = (struct work_queue){ queue_of(64), 16 };
	*recv = (struct work_queue){ queue_of(16), 16 };
	return 0;
}
