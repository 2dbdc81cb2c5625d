/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One process of the client: its endpoint, its completions and its log. */

#include "serial.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <rdma/fi_cm.h>

long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 0) : otherwise;
}

uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static struct fi_info *find(void)
{
	struct fi_info *hints = fi_allocinfo(), *info;
	const char *provider = getenv("PROVIDER") ?: "efa";
	bool direct = setting("DIRECT", 0);

	hints->caps = FI_MSG | FI_RMA;
	if (!direct) {
		hints->caps |= FI_TAGGED | FI_MULTI_RECV |
			       (setting("UNDIRECTED", 0) ? 0 : FI_DIRECTED_RECV);
		hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	}
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->fabric_attr->prov_name = strdup(provider);
	if (!strcmp(provider, "efa"))
		hints->fabric_attr->name = strdup(direct ? "efa-direct" : "efa");
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	check(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info));
	fi_freeinfo(hints);
	for (long card = setting("CARD", 0); card > 0; card--)
		info = info->next;
	info->tx_attr->op_flags = info->rx_attr->op_flags = 0;
	return info;
}

static void open_files(struct node *node, const char *directory)
{
	char path[4096];
	int fd;

	snprintf(path, sizeof(path), "%s/board", directory);
	fd = check(open(path, O_RDWR | O_CREAT, 0644));
	check(ftruncate(fd, sizeof(struct board)));
	node->board = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	snprintf(path, sizeof(path), "%s/%d.log", directory, node->me);
	node->log = fopen(path, "w");
	check(node->log && node->board != MAP_FAILED ? 0 : -FI_EIO);
}

static struct fid_av *open_endpoint(struct node *node, struct fid_domain *domain)
{
	struct fid_av *av;

	check(fi_av_open(domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &av, NULL));
	check(fi_endpoint(domain, node->info, &node->ep, NULL));
	check(fi_ep_bind(node->ep, &av->fid, 0));
	check(fi_ep_bind(node->ep, &node->cq->fid, FI_TRANSMIT | FI_RECV));
	if (!setting("DIRECT", 0))
		check(fi_setopt(&node->ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV,
				&(size_t){ 1 }, sizeof(size_t)));
	check(fi_enable(node->ep));
	return av;
}

void node_open(struct node *node, const char *directory)
{
	size_t size = (size_t)2 * SLOTS * SLOT_SIZE, name_size = sizeof(node->board->each->name);
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av = NULL;
	struct fid_mr *mr;

	open_files(node, directory);
	node->info = find();
	check(fi_fabric(node->info->fabric_attr, &fabric, NULL));
	check(fi_domain(fabric, node->info, &domain, NULL));
	check(fi_cq_open(domain,
			 &(struct fi_cq_attr){ .format = setting("DIRECT", 0) ?
								 FI_CQ_FORMAT_DATA :
								 FI_CQ_FORMAT_TAGGED },
			 &node->cq, NULL));
	check(fi_mr_reg(domain, memory, size,
			FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_WRITE, 0, 7, 0, &mr,
			NULL));
	/* With SHARED, an idle endpoint is on the queue first, so a peer's write does not name its
	 * own. */
	for (long i = setting("SHARED", 0); i >= 0; i--)
		av = open_endpoint(node, domain);
	check(fi_getname(&node->ep->fid, node->board->each[node->me].name, &name_size));
	node->domain = domain;
	node->desc = fi_mr_desc(mr);
	for (size_t i = 0; i < SLOTS; i++) {
		node->receives[i] =
			(struct slot){ .buffer = memory + i * SLOT_SIZE, .is_receive = true };
		node->sends[i] = (struct slot){ .buffer = memory + (SLOTS + i) * SLOT_SIZE };
	}
	node->board->each[node->me].address =
		node->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)memory : 0;
	node->board->each[node->me].key = fi_mr_key(mr);
	meet(node);
	for (int peer = 0; peer < node->count; peer++)
		check(fi_av_insert(av, node->board->each[peer].name, 1, NULL, 0, NULL));
	meet(node);
}

void note(const struct node *node, const struct slot *slot, uint64_t serial, size_t len)
{
	fprintf(node->log, "%s,%d,%" PRIu64 ",%" PRIu64 ",%zu,%" PRIu64 ",%" PRIu64 "\n",
		slot->is_receive ? "recv" : "send", getpid(), serial, slot->call, len, slot->before,
		slot->after);
}

static void completed(struct node *node, const struct fi_cq_tagged_entry *entry)
{
	struct slot *slot = entry->op_context;
	uint64_t serial;

	if (entry->flags & FI_REMOTE_WRITE) {
		note(node, &(struct slot){ .is_receive = true }, (uint32_t)entry->data, entry->len);
	} else if (slot->is_peek) {
		slot->found = true;
		slot->is_peek = false;
		return;
	} else if (slot->is_receive && !entry->len) {
		/* It only gives a buffer back. */
		return;
	} else if (slot->is_receive) {
		memcpy(&serial, slot->expected ? entry->buf : slot->buffer, sizeof(serial));
		note(node, slot, serial, entry->len);
	}
	node->pending--;
}

void progress(struct node *node)
{
	struct fi_cq_err_entry errors[2] = { 0 };
	struct fi_cq_tagged_entry entry = { 0 };
	long count = fi_cq_read(node->cq, &entry, 1);

	if (count == 1) {
		completed(node, &entry);
	} else if (count == -FI_EAVAIL) {
		check(fi_cq_readerr(node->cq, errors, 0));
		check(errors->err == FI_ENOMSG || errors->err == FI_ECANCELED ? 0 : -errors->err);
		((struct slot *)errors->op_context)->is_peek = false;
	} else {
		check(count == -FI_EAGAIN ? 0 : count);
	}
}

void progress_for(struct node *node, uint64_t ns)
{
	for (uint64_t until = now() + ns; now() < until;)
		progress(node);
}

void meet(struct node *node)
{
	unsigned int goal;

	/* A write of the next round may come before it is counted. */
	while (node->pending > 0)
		progress(node);
	goal = (node->board->arrivals++ / node->count + 1) * node->count;
	while (node->board->arrivals < goal) {
		progress(node);
		sched_yield();
	}
}
