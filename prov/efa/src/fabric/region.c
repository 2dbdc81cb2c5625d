/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The application's memory registrations.
 *
 * A provider's cache hands out one fid_mr for many registrations, uses it for
 * itself, and frees it without fi_close(). So a region does not own the table
 * that its fid points to: one lasting copy serves all fids of a kind.
 */

#include "core/map.h"
#include "core/process.h"
#include "core/tracer.h"
#include "fabric/op.h"

/* From libfabric 1.20: with this flag, mr_iov points to these instead. */
#define MR_DMABUF (1ULL << 40)
struct dmabuf {
	int fd;
	uint64_t offset;
	size_t len;
	void *base_addr;
};

struct region {
	struct efa_tp_record record;
	struct efa_tp_region_info info;
	/* An earlier registration that got the same fid. */
	struct region *earlier;
};

struct kind {
	struct efa_tp_table fid_ops;
};

/* Under the setup lock: the newest region of each fid, and our copy of each table. */
static struct efa_tp_map regions, kinds;
static uint64_t region_count;

static void announce(struct efa_tp_record *record)
{
	efa_tracepoint(setup_region, &efa_tp_container(record, struct region, record)->info);
}

static struct region *take_region(const struct fid *fid)
{
	struct region *region;

	efa_tp_lock();
	region = efa_tp_map_take(&regions, (uintptr_t)fid);
	if (region) {
		efa_tp_record_remove(&region->record);
		if (region->earlier)
			efa_tp_map_put(&regions, (uintptr_t)fid, region->earlier);
	}
	efa_tp_unlock();
	return region;
}

static int region_close(struct fid *fid)
{
	const struct fi_ops *real = efa_tp_real(efa_tp_record_of(fid, kind)->fid_ops, fi_ops);
	struct efa_tp_call *call = efa_tp_enter();
	struct region *region;
	uint64_t start;
	int ret;

	if (!call)
		return real->close(fid);
	/* First: once the fid is freed, another thread may get its address. */
	region = take_region(fid);
	start = efa_tp_now();
	ret = real->close(fid);
	if (ret) {
		efa_tp_failed("fi_close", -ret, EFA_TP_NONE64);
	} else if (region) {
		region->info.time = start;
		region->info.duration = efa_tp_now() - start;
		efa_tracepoint(setup_region_closed, &region->info);
	}
	free(region);
	efa_tp_leave(call);
	return ret;
}

/* Under the setup lock. */
static bool wrap(struct fid *fid)
{
	static const struct fi_ops fid_ops = { .size = sizeof(fid_ops), .close = region_close };
	struct kind *kind;

	if (fid->ops->close == region_close)
		return true;
	kind = efa_tp_map_get(&kinds, (uintptr_t)fid->ops);
	if (kind) {
		fid->ops = (struct fi_ops *)kind->fid_ops.copy;
		return true;
	}
	kind = calloc(1, sizeof(*kind));
	if (!kind || !efa_tp_map_put(&kinds, (uintptr_t)fid->ops, kind)) {
		free(kind);
		return false;
	}
	efa_tp_table_swap(&kind->fid_ops, &fid->ops, &fid_ops);
	return true;
}

static bool remember(struct fid_mr *mr, const struct efa_tp_region_info *info)
{
	struct region *region = calloc(1, sizeof(*region));
	bool kept;

	if (!region)
		return false;
	region->info = *info;
	region->info.key = fi_mr_key(mr);

	efa_tp_lock();
	region->earlier = efa_tp_map_get(&regions, (uintptr_t)mr);
	kept = wrap(&mr->fid) && efa_tp_map_put(&regions, (uintptr_t)mr, region);
	if (kept) {
		region->info.region = ++region_count;
		efa_tp_record_add(&region->record, announce);
	}
	efa_tp_unlock();
	if (!kept)
		free(region);
	return kept;
}

static void registered(const struct efa_tp_domain *domain, struct efa_tp_region_info *info,
		       struct fid_mr **mr, int ret)
{
	info->duration = efa_tp_now() - info->time;
	info->domain = domain->ledger->id;
	if (ret)
		efa_tp_failed("fi_mr_reg", -ret, info->len);
	else if (!remember(*mr, info))
		efa_tp_untraced("a memory registration", FI_ENOMEM);
}

/* The body of a wrapper: calls `function` of the provider's table. */
#define REGISTER(info, mr, function, fid, ...)                                       \
	({                                                                           \
		struct efa_tp_domain *domain = efa_tp_record_of(fid, efa_tp_domain); \
		const struct fi_ops_mr *real = efa_tp_real(domain->mr, fi_ops_mr);   \
		bool outermost;                                                      \
		int ret;                                                             \
                                                                                     \
		(info).time = efa_tp_now();                                          \
		ret = efa_tp_outermost(outermost, real->function(fid, __VA_ARGS__)); \
		if (outermost)                                                       \
			registered(domain, &(info), mr, ret);                        \
		ret;                                                                 \
	})

static struct efa_tp_region_info of_vector(const struct iovec *iov, size_t count, uint64_t access)
{
	return (struct efa_tp_region_info){
		.addr = iov && count ? (uintptr_t)iov->iov_base : 0,
		.len = efa_tp_iov_len(iov, count),
		.access = access,
	};
}

static int mr_reg(struct fid *fid, const void *buf, size_t len, uint64_t access, uint64_t offset,
		  uint64_t key, uint64_t flags, struct fid_mr **mr, void *context)
{
	struct efa_tp_region_info info = { .addr = (uintptr_t)buf, .len = len, .access = access };

	return REGISTER(info, mr, reg, fid, buf, len, access, offset, key, flags, mr, context);
}

static int mr_regv(struct fid *fid, const struct iovec *iov, size_t count, uint64_t access,
		   uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **mr, void *context)
{
	struct efa_tp_region_info info = of_vector(iov, count, access);

	return REGISTER(info, mr, regv, fid, iov, count, access, offset, key, flags, mr, context);
}

static struct efa_tp_region_info of_attributes(const struct efa_tp_domain *domain,
					       const struct fi_mr_attr *attr, uint64_t flags)
{
	const struct dmabuf *dmabuf = (const void *)attr->mr_iov;
	struct efa_tp_region_info info = { .access = attr->access };

	if (!(flags & MR_DMABUF)) {
		info = of_vector(attr->mr_iov, attr->iov_count, attr->access);
	} else if (dmabuf && attr->iov_count) {
		info.addr = (uintptr_t)dmabuf->base_addr + dmabuf->offset;
		for (size_t i = 0; i < attr->iov_count; i++)
			info.len += dmabuf[i].len;
	}
	if (domain->has_memory_kinds)
		info.memory = attr->iface;
	return info;
}

static int mr_regattr(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
		      struct fid_mr **mr)
{
	struct efa_tp_region_info info = { 0 };

	if (attr)
		info = of_attributes(efa_tp_record_of(fid, efa_tp_domain), attr, flags);
	return REGISTER(info, mr, regattr, fid, attr, flags, mr);
}

const struct fi_ops_mr efa_tp_mr_ops = {
	.size = sizeof(struct fi_ops_mr),
	.reg = mr_reg,
	.regv = mr_regv,
	.regattr = mr_regattr,
};
