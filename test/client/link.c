/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opens an endpoint with all that it needs, and introduces it to the other process's. */

#include "client.h"

#define NAME_SIZE 256

struct introduction {
	char name[NAME_SIZE];
	uint64_t addr, key;
};

static struct fi_info *find(const struct link *link)
{
	struct fi_info *hints = fi_allocinfo(), *list, *info;

	require(hints);
	hints->caps = link->caps | (options.from ? FI_SOURCE : 0);
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = options.type;
	hints->fabric_attr->prov_name = strdup(options.provider);
	hints->fabric_attr->name = options.fabric ? strdup(options.fabric) : NULL;
	hints->domain_attr->threading = options.plain ? FI_THREAD_DOMAIN : FI_THREAD_SAFE;
	hints->domain_attr->mr_mode = (link->cached ? 0 : FI_MR_LOCAL) | FI_MR_VIRT_ADDR |
				      FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	if (options.type == FI_EP_DGRAM)
		hints->mode |= FI_MSG_PREFIX;
	if (!options.plain)
		hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	check(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &list));
	/* The hints leave one entry for each NIC. */
	info = list;
	for (int card = 0; card < link->card; card++)
		require((info = info->next));
	require((info = fi_dupinfo(info)));
	fi_freeinfo(list);
	fi_freeinfo(hints);
	/* Providers differ in their defaults, which the journal would have to know. */
	info->tx_attr->op_flags = info->rx_attr->op_flags = 0;
	return info;
}

void endpoint_open(struct link *link)
{
	uint64_t selective = link->selective ? FI_SELECTIVE_COMPLETION : 0;
	struct introduction ours = { .key = fi_mr_key(link->mr) }, theirs;
	size_t size = sizeof(ours.name);

	/* In 1.17, an EFA address vector serves one endpoint in its life. */
	check(fi_av_open(link->domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &link->av,
			 NULL));
	check(fi_endpoint(link->domain, link->info, &link->ep, NULL));
	check(fi_ep_bind(link->ep, &link->av->fid, 0));
	check(fi_ep_bind(link->ep, &link->cq->fid, FI_TRANSMIT | selective));
	check(fi_ep_bind(link->ep, &link->cq->fid,
			 FI_RECV | (link->selective_recv ? FI_SELECTIVE_COMPLETION : 0)));
	if (link->counter)
		check(fi_ep_bind(link->ep, &link->counter->fid, FI_SEND));
	if (link->caps & FI_MULTI_RECV)
		check(fi_setopt(&link->ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV,
				&(size_t){ 64 }, sizeof(size_t)));
	check(fi_enable(link->ep));

	check(fi_getname(&link->ep->fid, ours.name, &size));
	if (link->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR)
		ours.addr = (uintptr_t)link->buffer;
	exchange(NULL, &ours, &theirs, sizeof(ours));
	link->peer = 77;
	require(fi_av_insert(link->av, theirs.name, 1, &link->peer,
			     options.user_id ? FI_AV_USER_ID : 0, NULL) == 1);
	link->addr = theirs.addr;
	link->key = theirs.key;
	/* The first poll is when the EFA provider posts its own receive buffers. */
	progress(link);
	meet(link);
}

void endpoint_close(struct link *link)
{
	meet(link);
	meet(NULL);
	check(fi_av_remove(link->av, &link->peer, 1, 0));
	check(fi_close(&link->ep->fid));
	check(fi_close(&link->av->fid));
}

void link_open(struct link *link)
{
	struct fi_cq_attr cq_attr = { .format = options.format,
				      .wait_obj = options.block ? FI_WAIT_UNSPEC : FI_WAIT_NONE };
	struct fi_cntr_attr counter_attr = { .wait_obj = FI_WAIT_UNSPEC };
	uint64_t access = FI_SEND | FI_RECV;

	if (link->caps & (FI_RMA | FI_ATOMIC))
		access |= FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE;
	link->info = find(link);
	link->buffer = calloc(1, BUFFER_SIZE);
	require(link->buffer);
	check(fi_fabric(link->info->fabric_attr, &link->fabric, NULL));
	check(fi_domain(link->fabric, link->info, &link->domain, NULL));
	check(fi_cq_open(link->domain, &cq_attr, &link->cq, NULL));
	if (link->counted)
		check(fi_cntr_open(link->domain, &counter_attr, &link->counter, NULL));
	check(fi_mr_reg(link->domain, link->buffer, BUFFER_SIZE, access, 0, 7, 0, &link->mr, NULL));
	link->desc = fi_mr_desc(link->mr);
	endpoint_open(link);
}

void link_close(struct link *link)
{
	endpoint_close(link);
	check(fi_close(&link->mr->fid));
	if (link->counter)
		check(fi_close(&link->counter->fid));
	check(fi_close(&link->cq->fid));
	check(fi_close(&link->domain->fid));
	check(fi_close(&link->fabric->fid));
	fi_freeinfo(link->info);
	free(link->buffer);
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
