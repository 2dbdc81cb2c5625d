/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opens an endpoint and its resources, and exchanges addresses with the other process. */

#include "client.h"

#define NAME_SIZE 256

struct peer_info {
	char name[NAME_SIZE];
	uint64_t addr, key;
};

static struct fi_info *get_info(const struct resources *res)
{
	struct fi_info *hints = fi_allocinfo(), *list, *info;

	require(hints);
	hints->caps = res->caps | (options.from ? FI_SOURCE : 0);
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = options.type;
	hints->fabric_attr->prov_name = strdup(options.provider);
	hints->fabric_attr->name = options.fabric ? strdup(options.fabric) : NULL;
	hints->domain_attr->threading = options.plain ? FI_THREAD_DOMAIN : FI_THREAD_SAFE;
	hints->domain_attr->mr_mode = (res->cached ? 0 : FI_MR_LOCAL) | FI_MR_VIRT_ADDR |
				      FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	if (options.type == FI_EP_DGRAM)
		hints->mode |= FI_MSG_PREFIX;
	if (!options.plain)
		hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	check(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &list));
	/* The hints leave one entry for each NIC. */
	info = list;
	for (int nic = 0; nic < res->nic; nic++)
		require((info = info->next));
	require((info = fi_dupinfo(info)));
	fi_freeinfo(list);
	fi_freeinfo(hints);
	/*
	 * Providers have different default flags, which the call log would otherwise need to know.
	 */
	info->tx_attr->op_flags = info->rx_attr->op_flags = 0;
	return info;
}

void endpoint_open(struct resources *res)
{
	uint64_t selective = res->selective ? FI_SELECTIVE_COMPLETION : 0;
	struct peer_info ours = { .key = fi_mr_key(res->mr) }, theirs;
	size_t size = sizeof(ours.name);

	/* In libfabric 1.17, an EFA address vector can only ever be bound to one endpoint. */
	check(fi_av_open(res->domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &res->av, NULL));
	check(fi_endpoint(res->domain, res->info, &res->ep, NULL));
	check(fi_ep_bind(res->ep, &res->av->fid, 0));
	check(fi_ep_bind(res->ep, &res->cq->fid, FI_TRANSMIT | selective));
	check(fi_ep_bind(res->ep, &res->cq->fid,
			 FI_RECV | (res->selective_recv ? FI_SELECTIVE_COMPLETION : 0)));
	if (res->cntr)
		check(fi_ep_bind(res->ep, &res->cntr->fid, FI_SEND));
	if (res->caps & FI_MULTI_RECV)
		check(fi_setopt(&res->ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV,
				&(size_t){ 64 }, sizeof(size_t)));
	check(fi_enable(res->ep));

	check(fi_getname(&res->ep->fid, ours.name, &size));
	if (res->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR)
		ours.addr = (uintptr_t)res->buffer;
	exchange(NULL, &ours, &theirs, sizeof(ours));
	res->peer = 77;
	require(fi_av_insert(res->av, theirs.name, 1, &res->peer,
			     options.user_id ? FI_AV_USER_ID : 0, NULL) == 1);
	res->addr = theirs.addr;
	res->key = theirs.key;
	/* The EFA provider posts its own receive buffers at the first poll. */
	progress(res);
	barrier(res);
}

void endpoint_close(struct resources *res)
{
	barrier(res);
	barrier(NULL);
	check(fi_av_remove(res->av, &res->peer, 1, 0));
	check(fi_close(&res->ep->fid));
	check(fi_close(&res->av->fid));
}

void resources_open(struct resources *res)
{
	struct fi_cq_attr cq_attr = { .format = options.format,
				      .wait_obj = options.block ? FI_WAIT_UNSPEC : FI_WAIT_NONE };
	struct fi_cntr_attr cntr_attr = { .wait_obj = FI_WAIT_UNSPEC };
	uint64_t access = FI_SEND | FI_RECV;

	if (res->caps & (FI_RMA | FI_ATOMIC))
		access |= FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE;
	res->info = get_info(res);
	res->buffer = calloc(1, BUFFER_SIZE);
	require(res->buffer);
	check(fi_fabric(res->info->fabric_attr, &res->fabric, NULL));
	check(fi_domain(res->fabric, res->info, &res->domain, NULL));
	check(fi_cq_open(res->domain, &cq_attr, &res->cq, NULL));
	if (res->counted)
		check(fi_cntr_open(res->domain, &cntr_attr, &res->cntr, NULL));
	check(fi_mr_reg(res->domain, res->buffer, BUFFER_SIZE, access, 0, 7, 0, &res->mr, NULL));
	res->desc = fi_mr_desc(res->mr);
	endpoint_open(res);
}

void resources_close(struct resources *res)
{
	endpoint_close(res);
	check(fi_close(&res->mr->fid));
	if (res->cntr)
		check(fi_close(&res->cntr->fid));
	check(fi_close(&res->cq->fid));
	check(fi_close(&res->domain->fid));
	check(fi_close(&res->fabric->fid));
	fi_freeinfo(res->info);
	free(res->buffer);
}

/* Every payload is full of this word, so that a test can look for it in a trace. */
static char byte_at(size_t at, unsigned int seed)
{
	return at % 8 < 6 ? "SECRET"[at % 8] : (char)(seed + at / 8 * 7 + at / 2048);
}

void fill(char *buffer, size_t len, unsigned int seed)
{
	for (size_t at = 0; at < len; at++)
		buffer[at] = byte_at(at, seed);
}

bool filled(const char *buffer, size_t len, unsigned int seed)
{
	for (size_t at = 0; at < len; at++)
		if (buffer[at] != byte_at(at, seed))
			return false;
	return true;
}
