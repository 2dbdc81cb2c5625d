/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The endpoint, the completions and the log of one process. */

#include "process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <rdma/fi_cm.h>

long env_number(const char *name, long otherwise)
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
	bool direct = env_number("DIRECT", 0);

	hints->caps = FI_MSG | FI_RMA;
	if (!direct) {
		hints->caps |= FI_TAGGED | FI_MULTI_RECV |
			       (env_number("UNDIRECTED", 0) ? 0 : FI_DIRECTED_RECV);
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
	for (long nic = env_number("NIC_INDEX", 0); nic > 0; nic--)
		info = info->next;
	info->tx_attr->op_flags = info->rx_attr->op_flags = 0;
	return info;
}

static void open_files(struct process *proc, const char *directory)
{
	char path[4096];
	int fd;

	snprintf(path, sizeof(path), "%s/board", directory);
	fd = check(open(path, O_RDWR | O_CREAT, 0644));
	check(ftruncate(fd, sizeof(struct shared_state)));
	proc->shared =
		mmap(NULL, sizeof(struct shared_state), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	snprintf(path, sizeof(path), "%s/%d.log", directory, proc->rank);
	proc->log = fopen(path, "w");
	check(proc->log && proc->shared != MAP_FAILED ? 0 : -FI_EIO);
}

static struct fid_av *open_endpoint(struct process *proc, struct fid_domain *domain)
{
	struct fid_av *av;

	check(fi_av_open(domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &av, NULL));
	check(fi_endpoint(domain, proc->info, &proc->ep, NULL));
	check(fi_ep_bind(proc->ep, &av->fid, 0));
	check(fi_ep_bind(proc->ep, &proc->cq->fid, FI_TRANSMIT | FI_RECV));
	if (!env_number("DIRECT", 0))
		check(fi_setopt(&proc->ep->fid, FI_OPT_ENDPOINT, FI_OPT_MIN_MULTI_RECV,
				&(size_t){ 1 }, sizeof(size_t)));
	check(fi_enable(proc->ep));
	return av;
}

void process_open(struct process *proc, const char *directory)
{
	size_t size = (size_t)2 * SLOTS * SLOT_SIZE,
	       name_size = sizeof(proc->shared->by_rank->name);
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct fi_cq_attr cq_attr = {
		.format = env_number("DIRECT", 0) ? FI_CQ_FORMAT_DATA : FI_CQ_FORMAT_TAGGED,
		.wait_obj = env_number("BLOCKED", 0) ? FI_WAIT_UNSPEC : FI_WAIT_NONE,
	};
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av = NULL;
	struct fid_mr *mr;

	open_files(proc, directory);
	proc->info = find();
	check(fi_fabric(proc->info->fabric_attr, &fabric, NULL));
	check(fi_domain(fabric, proc->info, &domain, NULL));
	check(fi_cq_open(domain, &cq_attr, &proc->cq, NULL));
	check(fi_mr_reg(domain, memory, size,
			FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_WRITE, 0, 7, 0, &mr,
			NULL));
	/*
	 * With SHARED, an idle endpoint is bound to the CQ first. The completion of a peer's write
	 * does not say which of the two endpoints the write was for.
	 */
	for (long i = env_number("SHARED", 0); i >= 0; i--)
		av = open_endpoint(proc, domain);
	check(fi_getname(&proc->ep->fid, proc->shared->by_rank[proc->rank].name, &name_size));
	proc->domain = domain;
	proc->desc = fi_mr_desc(mr);
	for (size_t i = 0; i < SLOTS; i++) {
		proc->receives[i] =
			(struct slot){ .buffer = memory + i * SLOT_SIZE, .is_receive = true };
		proc->sends[i] = (struct slot){ .buffer = memory + (SLOTS + i) * SLOT_SIZE };
	}
	proc->shared->by_rank[proc->rank].address =
		proc->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)memory : 0;
	proc->shared->by_rank[proc->rank].key = fi_mr_key(mr);
	barrier(proc);
	for (int peer = 0; peer < proc->ranks; peer++)
		check(fi_av_insert(av, proc->shared->by_rank[peer].name, 1, NULL, 0, NULL));
	barrier(proc);
}

void log_message(const struct process *proc, const struct slot *slot, uint64_t serial, size_t len)
{
	fprintf(proc->log, "%s,%d,%" PRIu64 ",%" PRIu64 ",%zu,%" PRIu64 ",%" PRIu64 "\n",
		slot->is_receive ? "recv" : "send", getpid(), serial, slot->call, len, slot->before,
		slot->after);
}

static void on_completion(struct process *proc, const struct fi_cq_tagged_entry *entry)
{
	struct slot *slot = entry->op_context;
	uint64_t serial;

	if (entry->flags & FI_REMOTE_WRITE) {
		log_message(proc, &(struct slot){ .is_receive = true }, (uint32_t)entry->data,
			    entry->len);
	} else if (slot->is_peek) {
		slot->found = true;
		slot->is_peek = false;
		return;
	} else if (slot->is_receive && !entry->len) {
		/* This completion only releases a multi-receive buffer. */
		return;
	} else if (slot->is_receive) {
		memcpy(&serial, slot->expected ? entry->buf : slot->buffer, sizeof(serial));
		log_message(proc, slot, serial, entry->len);
	}
	proc->pending--;
}

void progress(struct process *proc)
{
	struct fi_cq_err_entry errors[2] = { 0 };
	struct fi_cq_tagged_entry entry = { 0 };
	long count = fi_cq_read(proc->cq, &entry, 1);

	if (count == 1) {
		on_completion(proc, &entry);
	} else if (count == -FI_EAVAIL) {
		check(fi_cq_readerr(proc->cq, errors, 0));
		check(errors->err == FI_ENOMSG || errors->err == FI_ECANCELED ? 0 : -errors->err);
		((struct slot *)errors->op_context)->is_peek = false;
	} else {
		check(count == -FI_EAGAIN ? 0 : count);
	}
}

void progress_for(struct process *proc, uint64_t ns)
{
	for (uint64_t until = now() + ns; now() < until;)
		progress(proc);
}

void barrier(struct process *proc)
{
	unsigned int goal;

	/*
	 * `pending` can be negative, because a write of the next round may arrive before it is
	 * counted.
	 */
	while (proc->pending > 0)
		progress(proc);
	goal = (proc->shared->arrivals++ / proc->ranks + 1) * proc->ranks;
	while (proc->shared->arrivals < goal) {
		progress(proc);
		sched_yield();
	}
}
