/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opens, polls and closes the libfabric objects of a rank. */

#include "rails.h"

#include <rdma/fi_cm.h>

#define CQ_SIZE 12288
#define BATCH_MAX 16
/* The least number of buffers that a pool grows by. */
#define POOL_GROWTH 16

static struct rails_config config;
static struct fi_info *infos;
static struct rail {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_cq *cq;
} rails[RAILS_MAX];

static void find_nics(void)
{
	struct fi_info *hints = fi_allocinfo();

	hints->caps = config.caps | FI_LOCAL_COMM | FI_REMOTE_COMM;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->fabric_attr->prov_name = strdup("efa");
	hints->fabric_attr->name = strdup(config.fabric);
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	if (config.caps & FI_TAGGED)
		hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	check(fi_getinfo(FI_VERSION(1, 18), NULL, NULL, 0, hints, &infos));
	fi_freeinfo(hints);
}

void rails_open(const struct rails_config *wanted)
{
	struct fi_cq_attr cq_attr = {
		.size = CQ_SIZE,
		.format = wanted->caps & FI_TAGGED ? FI_CQ_FORMAT_TAGGED : FI_CQ_FORMAT_DATA,
	};
	struct fi_info *info;

	config = *wanted;
	find_nics();
	info = infos;
	for (struct rail *rail = rails; rail < rails + job.rails; rail++, info = info->next) {
		if (!info)
			fail_transport("there are fewer NICs than RAILS");
		rail->info = info;
		check(fi_fabric(info->fabric_attr, &rail->fabric, NULL));
		check(fi_domain(rail->fabric, info, &rail->domain, NULL));
	}
	for (struct rail *rail = rails; rail < rails + job.rails; rail++)
		check(fi_cq_open(rail->domain, &cq_attr, &rail->cq, NULL));
}

void rails_close(void)
{
	for (struct rail *rail = rails; rail < rails + job.rails; rail++) {
		check(fi_close(&rail->cq->fid));
		check(fi_close(&rail->domain->fid));
		check(fi_close(&rail->fabric->fid));
	}
	fi_freeinfo(infos);
}

static int poll_rail(struct rail *rail)
{
	size_t size = config.caps & FI_TAGGED ? sizeof(struct fi_cq_tagged_entry) :
						sizeof(struct fi_cq_data_entry);
	struct fi_cq_tagged_entry entries[BATCH_MAX];
	long count = fi_cq_read(rail->cq, entries, config.batch);

	if (count == -FI_EAGAIN)
		return 0;
	if (count == -FI_EAVAIL) {
		/* libfabric 2's entry is longer than these headers may say. */
		struct fi_cq_err_entry errors[2] = { 0 };

		check(fi_cq_readerr(rail->cq, errors, 0));
		fail_transport(fi_strerror(errors->err));
	}
	for (long i = 0; i < check(count); i++) {
		const struct fi_cq_data_entry *entry = (void *)((char *)entries + i * size);
		struct op *op = entry->flags & FI_REMOTE_WRITE ? NULL : entry->op_context;
		struct completion completion = { op ? op->owner : NULL, entry->flags, entry->data,
						 entry->len };

		(op ? op->on_completion : config.on_remote_write)(&completion);
	}
	return count;
}

int rails_poll(void)
{
	int count = 0;

	for (int rail = 0; rail < job.rails; rail++)
		count += poll_rail(&rails[rail]);
	return count;
}

void endpoint_open(struct endpoint *endpoint, int index)
{
	struct rail *rail = &rails[index];

	endpoint->rail = index;
	check(fi_av_open(rail->domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &endpoint->av,
			 NULL));
	check(fi_endpoint(rail->domain, rail->info, &endpoint->ep, NULL));
	check(fi_ep_bind(endpoint->ep, &rail->cq->fid, FI_TRANSMIT | FI_RECV));
	check(fi_ep_bind(endpoint->ep, &endpoint->av->fid, 0));
	check(fi_enable(endpoint->ep));
	check(fi_getname(&endpoint->ep->fid, endpoint->name, &(size_t){ NAME_SIZE }));
}

void endpoint_close(struct endpoint *endpoint)
{
	check(fi_close(&endpoint->ep->fid));
	check(fi_close(&endpoint->av->fid));
}

fi_addr_t endpoint_insert(struct endpoint *endpoint, const char *name)
{
	fi_addr_t address;

	check(fi_av_insert(endpoint->av, name, 1, &address, 0, NULL) == 1 ? 0 : -FI_EINVAL);
	return address;
}

static struct region *register_on(void *buffer, size_t len, uint64_t access, int first, int count)
{
	struct region *region = allocate(sizeof(*region));

	region->buffer = buffer ?: allocate_pages(len);
	for (int rail = first; rail < first + count; rail++)
		check(fi_mr_reg(rails[rail].domain, region->buffer, len, access, 0, 0, 0,
				&region->mrs[rail], NULL));
	return region;
}

struct region *region_open(void *buffer, size_t len, uint64_t access)
{
	return register_on(buffer, len, access, 0, job.rails);
}

void region_close(struct region *region)
{
	for (int rail = job.rails - 1; region && rail >= 0; rail--)
		if (region->mrs[rail])
			check(fi_close(&region->mrs[rail]->fid));
	free(region);
}

void *region_desc(const struct region *region, int rail)
{
	return fi_mr_desc(region->mrs[rail]);
}

uint64_t region_key(const struct region *region, int rail)
{
	return fi_mr_key(region->mrs[rail]);
}

static void grow(struct pool *pool, size_t count)
{
	size_t len = (count * pool->stride + PAGE - 1) / PAGE * PAGE;
	struct region *region = register_on(NULL, len, pool->access, pool->rail,
					    pool->on_all_rails ? job.rails : 1);

	region->next = pool->regions;
	pool->regions = region;
	pool->next = region->buffer;
	pool->end = region->buffer + (pool->leaves_rest ? count * pool->stride : len);
}

void pool_open(struct pool *pool)
{
	pool->stride = pool->stride ?: pool->len;
	grow(pool, pool->initial);
}

struct standing_recv *pool_take(struct pool *pool, struct endpoint *endpoint)
{
	struct standing_recv *recv = allocate(sizeof(*recv));

	if (pool->next + pool->stride > pool->end)
		grow(pool, POOL_GROWTH);
	*recv = (struct standing_recv){
		.op = { .on_completion = pool->on_message, .owner = recv },
		.endpoint = endpoint,
		.region = pool->regions,
		.buffer = pool->next,
		.len = pool->len,
		.next = pool->recvs,
	};
	pool->next += pool->stride;
	pool->recvs = recv;
	return recv;
}

void pool_post(struct pool *pool, struct endpoint *endpoint, int count, bool batches)
{
	while (count--)
		standing_recv_post(pool_take(pool, endpoint), batches && count ? FI_MORE : 0);
}

void pool_close(struct pool *pool)
{
	while (pool->recvs) {
		struct standing_recv *recv = pool->recvs;

		pool->recvs = recv->next;
		free(recv);
	}
	while (pool->regions) {
		struct region *region = pool->regions;

		pool->regions = region->next;
		region_close(region);
	}
}

void standing_recv_post(struct standing_recv *recv, uint64_t flags)
{
	struct fi_msg message = {
		.msg_iov = &(struct iovec){ recv->buffer, recv->len },
		.desc = &(void *){ region_desc(recv->region, recv->endpoint->rail) },
		.iov_count = 1,
		.addr = FI_ADDR_UNSPEC,
		.context = &recv->op,
	};

	check(fi_recvmsg(recv->endpoint->ep, &message, flags));
}
