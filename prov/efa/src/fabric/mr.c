/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The application's memory registrations, and the call sites of efa:setup_region*.
 *
 * A provider's MR cache returns one fid_mr for many registrations, uses it internally, and frees it
 * without fi_close(). So a registration cannot own the ops table that its fid points to. Instead,
 * each of the provider's tables has one copy, which all its fids share and which is never freed.
 */

#include "fabric/mr.h"

#include "core/call.h"
#include "core/map.h"
#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "fabric/fid.h"
#include "fabric/iov.h"
#include "fabric/ops_table.h"
#include "fabric/types.h"

/*
 * FI_MR_DMABUF and struct fi_mr_dmabuf of libfabric 1.20, which older headers lack. With the flag,
 * fi_mr_attr.mr_iov points to an array of the struct.
 */
#define MR_DMABUF (1ULL << 40)
struct efa_tp_mr_dmabuf {
	int fd;
	uint64_t offset;
	size_t len;
	void *base_addr;
};

struct efa_tp_mr {
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_mr_info info;
	/* An earlier registration that got the same fid. */
	struct efa_tp_mr *earlier;
};

struct efa_tp_mr_fid_ops {
	struct efa_tp_ops_table fid_ops;
};

/* From each fid to its newest struct efa_tp_mr. The setup lock protects all three. */
static struct efa_tp_map mr_map;
/* From each of the provider's struct fi_ops to its struct efa_tp_mr_fid_ops. */
static struct efa_tp_map fid_ops_map;
static uint64_t mr_count;

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	efa_tracepoint(setup_region,
		       &efa_tp_container_of(entry, struct efa_tp_mr, statedump)->info);
}

static struct efa_tp_mr *remove_mr(const struct fid *fid)
{
	struct efa_tp_mr *mr;

	efa_tp_setup_lock();
	mr = efa_tp_map_remove(&mr_map, (uintptr_t)fid);
	if (mr) {
		efa_tp_statedump_remove_locked(&mr->statedump);
		if (mr->earlier)
			efa_tp_map_put(&mr_map, (uintptr_t)fid, mr->earlier);
	}
	efa_tp_setup_unlock();
	return mr;
}

static int mr_close(struct fid *fid)
{
	const struct fi_ops *real =
		efa_tp_real_ops(efa_tp_from_fid(fid, efa_tp_mr_fid_ops)->fid_ops, fi_ops);
	struct efa_tp_call *call = efa_tp_call_enter();
	struct efa_tp_mr *mr;
	uint64_t start;
	int ret;

	if (!call)
		return real->close(fid);
	/* Remove it before closing: once the fid is freed, another thread may reuse its address. */
	mr = remove_mr(fid);
	start = efa_tp_now();
	ret = real->close(fid);
	if (ret) {
		efa_tp_setup_failed("fi_close", -ret, EFA_TP_NONE64);
	} else if (mr) {
		mr->info.time = start;
		mr->info.duration = efa_tp_now() - start;
		efa_tracepoint(setup_region_closed, &mr->info);
	}
	free(mr);
	efa_tp_call_leave(call);
	return ret;
}

/* Under the setup lock. */
static bool wrap_fid(struct fid *fid)
{
	static const struct fi_ops fid_ops = { .size = sizeof(fid_ops), .close = mr_close };
	struct efa_tp_mr_fid_ops *shared_ops;

	if (fid->ops->close == mr_close)
		return true;
	shared_ops = efa_tp_map_get(&fid_ops_map, (uintptr_t)fid->ops);
	if (shared_ops) {
		fid->ops = (struct fi_ops *)shared_ops->fid_ops.copy;
		return true;
	}
	shared_ops = calloc(1, sizeof(*shared_ops));
	if (!shared_ops || !efa_tp_map_put(&fid_ops_map, (uintptr_t)fid->ops, shared_ops)) {
		free(shared_ops);
		return false;
	}
	efa_tp_ops_table_swap(&shared_ops->fid_ops, &fid->ops, &fid_ops);
	return true;
}

static bool add_mr(struct fid_mr *fid_mr, const struct efa_tp_mr_info *info)
{
	struct efa_tp_mr *mr = calloc(1, sizeof(*mr));
	bool added;

	if (!mr)
		return false;
	mr->info = *info;
	mr->info.key = fi_mr_key(fid_mr);

	efa_tp_setup_lock();
	mr->earlier = efa_tp_map_get(&mr_map, (uintptr_t)fid_mr);
	added = wrap_fid(&fid_mr->fid) && efa_tp_map_put(&mr_map, (uintptr_t)fid_mr, mr);
	if (added) {
		mr->info.region = ++mr_count;
		efa_tp_statedump_add_locked(&mr->statedump, emit_setup);
	}
	efa_tp_setup_unlock();
	if (!added)
		free(mr);
	return added;
}

static void handle_reg(const struct efa_tp_domain *domain, struct efa_tp_mr_info *info,
		       struct fid_mr **fid_mr, int ret)
{
	info->duration = efa_tp_now() - info->time;
	info->domain = domain->state->id;
	if (ret)
		efa_tp_setup_failed("fi_mr_reg", -ret, info->len);
	else if (!add_mr(*fid_mr, info))
		efa_tp_setup_untraced("a memory registration", FI_ENOMEM);
}

/* The body of each wrapper: times a call of `function` in the provider's fi_ops_mr. */
#define REGISTER(info, fid_mr, function, fid, ...)                                       \
	({                                                                               \
		struct efa_tp_domain *domain = efa_tp_from_fid(fid, efa_tp_domain);      \
		const struct fi_ops_mr *real = efa_tp_real_ops(domain->mr, fi_ops_mr);   \
		bool outermost;                                                          \
		int ret;                                                                 \
                                                                                         \
		(info).time = efa_tp_now();                                              \
		ret = efa_tp_call_provider(outermost, real->function(fid, __VA_ARGS__)); \
		if (outermost)                                                           \
			handle_reg(domain, &(info), fid_mr, ret);                        \
		ret;                                                                     \
	})

static struct efa_tp_mr_info info_from_iov(const struct iovec *iov, size_t count, uint64_t access)
{
	return (struct efa_tp_mr_info){
		.addr = iov && count ? (uintptr_t)iov->iov_base : 0,
		.len = efa_tp_iov_len(iov, count),
		.access = access,
	};
}

static int mr_reg(struct fid *fid, const void *buf, size_t len, uint64_t access, uint64_t offset,
		  uint64_t key, uint64_t flags, struct fid_mr **fid_mr, void *context)
{
	struct efa_tp_mr_info info = { .addr = (uintptr_t)buf, .len = len, .access = access };

	return REGISTER(info, fid_mr, reg, fid, buf, len, access, offset, key, flags, fid_mr,
			context);
}

static int mr_regv(struct fid *fid, const struct iovec *iov, size_t count, uint64_t access,
		   uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **fid_mr,
		   void *context)
{
	struct efa_tp_mr_info info = info_from_iov(iov, count, access);

	return REGISTER(info, fid_mr, regv, fid, iov, count, access, offset, key, flags, fid_mr,
			context);
}

static struct efa_tp_mr_info info_from_attr(const struct efa_tp_domain *domain,
					    const struct fi_mr_attr *attr, uint64_t flags)
{
	const struct efa_tp_mr_dmabuf *dmabuf = (const void *)attr->mr_iov;
	struct efa_tp_mr_info info = { .access = attr->access };

	if (!(flags & MR_DMABUF)) {
		info = info_from_iov(attr->mr_iov, attr->iov_count, attr->access);
	} else if (dmabuf && attr->iov_count) {
		info.addr = (uintptr_t)dmabuf->base_addr + dmabuf->offset;
		for (size_t i = 0; i < attr->iov_count; i++)
			info.len += dmabuf[i].len;
	}
	if (domain->has_mr_iface)
		info.memory = attr->iface;
	return info;
}

static int mr_regattr(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
		      struct fid_mr **fid_mr)
{
	struct efa_tp_mr_info info = { 0 };

	if (attr)
		info = info_from_attr(efa_tp_from_fid(fid, efa_tp_domain), attr, flags);
	return REGISTER(info, fid_mr, regattr, fid, attr, flags, fid_mr);
}

const struct fi_ops_mr efa_tp_mr_ops = {
	.size = sizeof(struct fi_ops_mr),
	.reg = mr_reg,
	.regv = mr_regv,
	.regattr = mr_regattr,
};
