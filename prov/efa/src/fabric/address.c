/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address tables: which peer each index stands for. */

#include <stdio.h>

#include "core/process.h"
#include "core/tracer.h"
#include "fabric/objects.h"

struct address {
	uint64_t time;
	char text[];
};

struct av {
	struct efa_tp_table fid_ops, ops;
	struct efa_tp_record record;
	struct efa_tp_domain *domain;
	uint32_t id;
	/* By index, under the setup lock. */
	struct address **addresses;
	size_t capacity;
};

static void announce(struct efa_tp_record *record)
{
	const struct av *av = efa_tp_container(record, struct av, record);

	for (size_t peer = 0; peer < av->capacity; peer++)
		if (av->addresses[peer])
			efa_tracepoint(setup_address, av->addresses[peer]->time, av->id, peer,
				       av->addresses[peer]->text);
}

/* The same words for a peer and for an endpoint's own name, so that a reader can match them. */
void efa_tp_address_text(struct fid_av *av, const void *address, char text[EFA_TP_NAME_SIZE])
{
	size_t size = EFA_TP_NAME_SIZE;

	if (!fi_av_straddr(av, address, text, &size))
		text[0] = '\0';
	text[EFA_TP_NAME_SIZE - 1] = '\0';
}

/* Under the setup lock. */
static bool make_room(struct av *av, uint32_t peer)
{
	size_t capacity = 2 * ((size_t)peer + 1);
	struct address **addresses;

	if (peer < av->capacity)
		return true;
	addresses = reallocarray(av->addresses, capacity, sizeof(struct address *));
	if (!addresses)
		return false;
	memset(addresses + av->capacity, 0, (capacity - av->capacity) * sizeof(struct address *));
	av->addresses = addresses;
	av->capacity = capacity;
	return true;
}

/* Asking the provider spares us the many forms that an address can be given in. */
static bool remember(struct av *av, struct fid_av *fid, uint32_t peer)
{
	uint64_t raw[256 / sizeof(uint64_t)] = { 0 };
	size_t size = sizeof(raw);
	char text[EFA_TP_NAME_SIZE];
	struct address *address;
	bool kept;

	if (fi_av_lookup(fid, peer, raw, &size))
		return false;
	efa_tp_address_text(fid, raw, text);
	address = malloc(sizeof(*address) + strlen(text) + 1);
	if (!address)
		return false;
	address->time = efa_tp_now();
	strcpy(address->text, text);

	efa_tp_setup_watch();
	efa_tp_lock();
	kept = make_room(av, peer);
	if (kept) {
		free(av->addresses[peer]);
		av->addresses[peer] = address;
		efa_tracepoint(setup_address, address->time, av->id, peer, text);
	}
	efa_tp_unlock();
	if (!kept)
		free(address);
	return kept;
}

struct insertion {
	struct av *av;
	struct efa_tp_call *call;
	/* The application's array of results, or ours if it wants none. */
	fi_addr_t *peers, *own;
	size_t count;
};

static struct insertion inserting(struct fid_av *fid, fi_addr_t *peers, size_t count,
				  uint64_t flags)
{
	struct insertion insertion = { efa_tp_record_of(&fid->fid, av), efa_tp_enter(), peers, NULL,
				       count };

	if (flags & FI_AV_USER_ID)
		insertion.av->domain->user_ids = true;
	if (insertion.call && !peers && count)
		insertion.peers = insertion.own = calloc(count, sizeof(*peers));
	return insertion;
}

/* `ret` counts the addresses that went in. Each of the others is FI_ADDR_NOTAVAIL. */
static int inserted(const struct insertion *insertion, struct fid_av *fid, int ret)
{
	int kept = 0;

	if (!insertion->call)
		return ret;
	for (size_t i = 0, seen = 0; insertion->peers && i < insertion->count && (int)seen < ret;
	     i++) {
		uint32_t peer = efa_tp_peer(insertion->peers[i]);

		if (peer != EFA_TP_NONE32) {
			seen++;
			kept += remember(insertion->av, fid, peer);
		}
	}
	if (kept < ret)
		efa_tp_untraced("some entries of an address vector", 0);
	if (ret < 0 || (size_t)ret < insertion->count)
		efa_tp_failed("fi_av_insert", ret < 0 ? -ret : FI_EADDRNOTAVAIL, insertion->count);
	free(insertion->own);
	efa_tp_leave(insertion->call);
	return ret;
}

static int av_insert(struct fid_av *fid, const void *addr, size_t count, fi_addr_t *peers,
		     uint64_t flags, void *context)
{
	struct insertion in = inserting(fid, peers, count, flags);
	const struct fi_ops_av *real = efa_tp_real(in.av->ops, fi_ops_av);

	return inserted(&in, fid, real->insert(fid, addr, count, in.peers, flags, context));
}

static int av_insertsvc(struct fid_av *fid, const char *node, const char *service, fi_addr_t *peers,
			uint64_t flags, void *context)
{
	struct insertion in = inserting(fid, peers, 1, flags);
	const struct fi_ops_av *real = efa_tp_real(in.av->ops, fi_ops_av);

	return inserted(&in, fid, real->insertsvc(fid, node, service, in.peers, flags, context));
}

static int av_insertsym(struct fid_av *fid, const char *node, size_t nodes, const char *service,
			size_t services, fi_addr_t *peers, uint64_t flags, void *context)
{
	struct insertion in = inserting(fid, peers, nodes * services, flags);
	const struct fi_ops_av *real = efa_tp_real(in.av->ops, fi_ops_av);

	return inserted(
		&in, fid,
		real->insertsym(fid, node, nodes, service, services, in.peers, flags, context));
}

static int av_remove(struct fid_av *fid, fi_addr_t *peers, size_t count, uint64_t flags)
{
	struct av *av = efa_tp_record_of(&fid->fid, av);
	bool outermost;
	int ret = efa_tp_outermost(
		outermost, efa_tp_real(av->ops, fi_ops_av)->remove(fid, peers, count, flags));

	if (!outermost)
		return ret;
	if (ret) {
		efa_tp_failed("fi_av_remove", -ret, count);
		return ret;
	}
	efa_tp_lock();
	for (size_t i = 0; i < count; i++) {
		if (peers[i] >= av->capacity || !av->addresses[peers[i]])
			continue;
		efa_tracepoint(setup_address_removed, efa_tp_now(), av->id, peers[i],
			       av->addresses[peers[i]]->text);
		free(av->addresses[peers[i]]);
		av->addresses[peers[i]] = NULL;
	}
	efa_tp_unlock();
	return 0;
}

static int av_close(struct fid *fid)
{
	struct av *av = efa_tp_record_of(fid, av);
	int ret = efa_tp_close(&av->fid_ops, fid);

	if (ret)
		return ret;
	efa_tp_record_drop(&av->record);
	efa_tracepoint(setup_closed, av->id, 0, 0);
	for (size_t peer = 0; peer < av->capacity; peer++)
		free(av->addresses[peer]);
	free(av->addresses);
	free(av);
	return 0;
}

static const struct fi_ops fid_ops = { .size = sizeof(struct fi_ops), .close = av_close };

static const struct fi_ops_av av_ops = {
	.size = sizeof(struct fi_ops_av),
	.insert = av_insert,
	.insertsvc = av_insertsvc,
	.insertsym = av_insertsym,
	.remove = av_remove,
};

uint32_t efa_tp_av_id(const struct fid *fid)
{
	return fid->ops->close == av_close ? efa_tp_record_of(fid, av)->id : 0;
}

void efa_tp_av_open(struct efa_tp_domain *domain, struct fid_av *fid, const struct fi_av_attr *attr)
{
	struct av *av;

	if (attr && attr->flags & FI_AV_USER_ID)
		domain->user_ids = true;
	if (attr && attr->flags & FI_EVENT) {
		efa_tp_untraced("an address vector that fills asynchronously", FI_ENOSYS);
		return;
	}
	av = calloc(1, sizeof(*av));
	if (!av) {
		efa_tp_untraced("an address vector", FI_ENOMEM);
		return;
	}
	av->domain = domain;
	av->id = efa_tp_unique_id();
	efa_tp_table_swap(&av->fid_ops, &fid->fid.ops, &fid_ops);
	efa_tp_table_swap(&av->ops, &fid->ops, &av_ops);
	efa_tp_record_publish(&av->record, announce);
}
