/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Times each registration with the NIC, and emits efa:setup_pin. */

#include "verbs/mr.h"

#include <errno.h>

#include "core/process.h"
#include "core/setup_error.h"
#include "core/tracer.h"
#include "verbs/real.h"

static struct ibv_mr *handle_reg(struct ibv_mr *mr, const char *call, uint64_t start, uint64_t addr,
				 size_t len)
{
	if (mr)
		efa_tracepoint(setup_pin, start, efa_tp_now() - start, efa_tp_process_id(), addr,
			       len);
	else
		efa_tp_setup_failed(call, errno, len);
	return mr;
}

struct ibv_mr *efa_tp_reg_mr(struct ibv_pd *pd, void *addr, size_t len, int access)
{
	uint64_t start = efa_tp_now();

	return handle_reg(efa_tp_real_verb(reg_mr)(pd, addr, len, access), "ibv_reg_mr", start,
			  (uintptr_t)addr, len);
}

struct ibv_mr *efa_tp_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t len, uint64_t iova,
				   unsigned int access)
{
	uint64_t start = efa_tp_now();

	return handle_reg(efa_tp_real_verb(reg_mr_iova2)(pd, addr, len, iova, access), "ibv_reg_mr",
			  start, (uintptr_t)addr, len);
}

struct ibv_mr *efa_tp_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t len, uint64_t iova,
				    int fd, int access)
{
	uint64_t start = efa_tp_now();

	return handle_reg(efa_tp_real_verb(reg_dmabuf_mr)(pd, offset, len, iova, fd, access),
			  "ibv_reg_dmabuf_mr", start, iova, len);
}
