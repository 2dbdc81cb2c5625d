/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The verbs for memory registration. Each registration is an entry in the process's shared memory.
 */

#include "mr.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "descriptors.h"
#include "process.h"
#include "settings.h"

/* verbs.h hides the exported functions behind macros. */
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

struct soft_mr {
	struct ibv_mr ibv;
	uint64_t process_id;
};

/* Allocates the indices of soft.shm->mrs. */
static struct {
	uint64_t process_id;
	uint32_t free_count;
	uint16_t free[SOFT_MAX_MR], generations[SOFT_MAX_MR];
} mr_indices;

/* Under the lock. Returns a free index of soft.shm->mrs, or -1. */
static int alloc_index(void)
{
	uint32_t index = soft.shm->mr_count;

	if (mr_indices.process_id != soft.id) {
		mr_indices.process_id = soft.id;
		mr_indices.free_count = 0;
		/*
		 * Under Yama, peers need this to access the process's memory. Without Yama, the
		 * call fails harmlessly.
		 */
		if (soft_settings.rdma_read)
			prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
	}
	if (mr_indices.free_count)
		return mr_indices.free[--mr_indices.free_count];
	if (index == SOFT_MAX_MR ||
	    posix_fallocate(soft.shm_fd, (char *)&soft.shm->mrs[index] - (char *)soft.shm,
			    sizeof(struct soft_mr_entry)))
		return -1;
	soft.shm->mr_count++;
	return index;
}

/* Under data path direct, a key must fit in a descriptor. */
static uint16_t max_generation(void)
{
	return (soft_settings.direct ? SOFT_DESC_LKEY_MASK : UINT32_MAX) / SOFT_MAX_MR;
}

/* Under the lock. */
static int publish_mr(struct soft_mr *mr, uint64_t iova, unsigned int access)
{
	struct soft_nic *nic = soft_nic(mr->ibv.context);
	int error = soft_process_init();
	int index = error || nic->mr_count == nic->faults->max_mr ? -1 : alloc_index();
	struct soft_mr_entry *entry;

	if (index < 0)
		return error ?: ENOMEM;
	/* The generation keeps a stale key invalid, and is never 0, so no key is. */
	mr_indices.generations[index] = mr_indices.generations[index] % max_generation() + 1;
	mr->ibv.lkey = mr->ibv.rkey = (uint32_t)mr_indices.generations[index] * SOFT_MAX_MR + index;
	mr->process_id = soft.id;

	entry = &soft.shm->mrs[index];
	entry->pd = mr->ibv.pd->handle;
	entry->access = access;
	entry->iova = iova;
	entry->addr = (uintptr_t)mr->ibv.addr;
	entry->len = mr->ibv.length;
	entry->key = mr->ibv.lkey;
	nic->mr_count++;
	soft_pd(mr->ibv.pd)->refcnt++;
	return 0;
}

static int validate(void *addr, size_t len, unsigned int access)
{
	unsigned int supported = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_OPTIONAL_RANGE |
				 (soft_settings.rdma_read ? IBV_ACCESS_REMOTE_READ : 0) |
				 (soft_settings.rdma_write ? IBV_ACCESS_REMOTE_WRITE : 0);
	size_t into_page = (uintptr_t)addr % getpagesize();

	if (access & ~supported)
		return EOPNOTSUPP;
	if (!len || len > SIZE_MAX / 2 ||
	    (access & IBV_ACCESS_REMOTE_WRITE && !(access & IBV_ACCESS_LOCAL_WRITE)))
		return EINVAL;
	/* MS_ASYNC writes nothing, but fails if a page is not mapped. */
	return msync((char *)addr - into_page, len + into_page, MS_ASYNC) ? EFAULT : 0;
}

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t len, uint64_t iova,
			     unsigned int access)
{
	int error = validate(addr, len, access);
	struct soft_mr *mr = error ? NULL : calloc(1, sizeof(*mr));

	if (!mr)
		return soft_fail(error ?: ENOMEM);
	mr->ibv = (struct ibv_mr){ .context = pd->context, .pd = pd, .addr = addr, .length = len };
	soft_lock();
	error = publish_mr(mr, iova, access);
	soft_unlock();
	if (!error)
		return &mr->ibv;
	free(mr);
	return soft_fail(error);
}

SOFT_EXPORT struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t len, int access)
{
	return reg_mr(pd, addr, len, (uintptr_t)addr, access);
}

SOFT_EXPORT struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *addr, size_t len, uint64_t iova,
					   int access)
{
	return reg_mr(pd, addr, len, iova, access);
}

SOFT_EXPORT struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t len,
					    uint64_t iova, unsigned int access)
{
	return reg_mr(pd, addr, len, iova, access);
}

SOFT_EXPORT int ibv_dereg_mr(struct ibv_mr *ibv_mr)
{
	struct soft_mr *mr = soft_container_of(ibv_mr, struct soft_mr, ibv);
	uint16_t index = ibv_mr->lkey % SOFT_MAX_MR;

	soft_lock();
	if (mr->process_id == soft.id) {
		soft.shm->mrs[index].key = 0;
		mr_indices.free[mr_indices.free_count++] = index;
	}
	soft_nic(ibv_mr->context)->mr_count--;
	soft_pd(ibv_mr->pd)->refcnt--;
	soft_unlock();
	free(mr);
	return 0;
}

int soft_sges_to_iov(const struct soft_qp *qp, const struct ibv_sge *sges, int count,
		     uint32_t access, struct iovec *iov)
{
	int used = 0;

	for (const struct ibv_sge *sge = sges; sge < sges + count; sge++) {
		if (!sge->length)
			continue;
		iov[used].iov_len = sge->length;
		iov[used].iov_base = (void *)soft_process_translate(soft.shm, sge->lkey,
								    qp->ibv.qp_base.pd->handle,
								    access, sge->addr, sge->length);
		if (!iov[used++].iov_base)
			return -1;
	}
	return used;
}

/* No page is pinned, so fork() needs no protection. */
SOFT_EXPORT int ibv_fork_init(void)
{
	return 0;
}

SOFT_EXPORT enum ibv_fork_status ibv_is_fork_initialized(void)
{
	return IBV_FORK_UNNEEDED;
}
