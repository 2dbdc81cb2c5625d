/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the text of each address in an AV, and emits efa:setup_address. */

#include "fabric/av.h"

#include <stdio.h>

#include "core/call.h"
#include "core/id.h"
#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "fabric/fid.h"
#include "fabric/ops_table.h"

struct efa_tp_av_entry {
	/* When the address was inserted. */
	uint64_t time;
	char text[];
};

struct efa_tp_av {
	struct efa_tp_ops_table fid_ops, ops;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_domain *domain;
	uint32_t id;
	/* Indexed by fi_addr_t, with NULL for an unused index. Under the setup lock. */
	struct efa_tp_av_entry **entries;
	size_t capacity;
};

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	const struct efa_tp_av *av = efa_tp_container_of(entry, struct efa_tp_av, statedump);

	for (size_t peer = 0; peer < av->capacity; peer++)
		if (av->entries[peer])
			efa_tracepoint(setup_address, av->entries[peer]->time, av->id, peer,
				       av->entries[peer]->text);
}

void efa_tp_av_straddr(struct fid_av *av, const void *address, char text[EFA_TP_NAME_SIZE])
{
	size_t size = EFA_TP_NAME_SIZE;

	if (!fi_av_straddr(av, address, text, &size))
		text[0] = '\0';
	text[EFA_TP_NAME_SIZE - 1] = '\0';
}

/* Under the setup lock. */
static bool reserve_entry(struct efa_tp_av *av, uint32_t peer)
{
	size_t capacity = 2 * ((size_t)peer + 1);
	struct efa_tp_av_entry **entries;

	if (peer < av->capacity)
		return true;
	entries = reallocarray(av->entries, capacity, sizeof(struct efa_tp_av_entry *));
	if (!entries)
		return false;
	memset(entries + av->capacity, 0,
	       (capacity - av->capacity) * sizeof(struct efa_tp_av_entry *));
	av->entries = entries;
	av->capacity = capacity;
	return true;
}

/* Reads the address back with fi_av_lookup(), since an insertion can give it in many forms. */
static bool add_entry(struct efa_tp_av *av, struct fid_av *fid, uint32_t peer)
{
	uint64_t raw[256 / sizeof(uint64_t)] = { 0 };
	size_t size = sizeof(raw);
	char text[EFA_TP_NAME_SIZE];
	struct efa_tp_av_entry *address;
	bool added;

	if (fi_av_lookup(fid, peer, raw, &size))
		return false;
	efa_tp_av_straddr(fid, raw, text);
	address = malloc(sizeof(*address) + strlen(text) + 1);
	if (!address)
		return false;
	address->time = efa_tp_now();
	strcpy(address->text, text);

	efa_tp_statedump_check();
	efa_tp_setup_lock();
	added = reserve_entry(av, peer);
	if (added) {
		free(av->entries[peer]);
		av->entries[peer] = address;
		efa_tracepoint(setup_address, address->time, av->id, peer, text);
	}
	efa_tp_setup_unlock();
	if (!added)
		free(address);
	return added;
}

/* The state of one call of fi_av_insert() or a variant. */
struct efa_tp_av_insertion {
	struct efa_tp_av *av;
	struct efa_tp_call *call;
	/* Where the provider stores the results: the application's array, or `own_peers`. */
	fi_addr_t *peers;
	/* Allocated if the application passed no array. */
	fi_addr_t *own_peers;
	size_t count;
};

static struct efa_tp_av_insertion begin_insert(struct fid_av *fid, fi_addr_t *peers, size_t count,
					       uint64_t flags)
{
	struct efa_tp_av_insertion insertion = { efa_tp_from_fid(&fid->fid, efa_tp_av),
						 efa_tp_call_enter(), peers, NULL, count };

	if (flags & FI_AV_USER_ID)
		insertion.av->domain->user_ids = true;
	if (insertion.call && !peers && count)
		insertion.peers = insertion.own_peers = calloc(count, sizeof(*peers));
	return insertion;
}

/* `ret` is the number of addresses inserted. The result for each other one is FI_ADDR_NOTAVAIL. */
static int end_insert(const struct efa_tp_av_insertion *insertion, struct fid_av *fid, int ret)
{
	int added = 0;

	if (!insertion->call)
		return ret;
	for (size_t i = 0, seen = 0; insertion->peers && i < insertion->count && (int)seen < ret;
	     i++) {
		uint32_t peer = efa_tp_av_index(insertion->peers[i]);

		if (peer != EFA_TP_NONE32) {
			seen++;
			added += add_entry(insertion->av, fid, peer);
		}
	}
	if (added < ret)
		efa_tp_setup_untraced("some entries of an address vector", 0);
	if (ret < 0 || (size_t)ret < insertion->count)
		efa_tp_setup_failed("fi_av_insert", ret < 0 ? -ret : FI_EADDRNOTAVAIL,
				    insertion->count);
	free(insertion->own_peers);
	efa_tp_call_leave(insertion->call);
	return ret;
}

static int av_insert(struct fid_av *fid, const void *addr, size_t count, fi_addr_t *peers,
		     uint64_t flags, void *context)
{
	struct efa_tp_av_insertion in = begin_insert(fid, peers, count, flags);
	const struct fi_ops_av *real = efa_tp_real_ops(in.av->ops, fi_ops_av);

	return end_insert(&in, fid, real->insert(fid, addr, count, in.peers, flags, context));
}

static int av_insertsvc(struct fid_av *fid, const char *node, const char *service, fi_addr_t *peers,
			uint64_t flags, void *context)
{
	struct efa_tp_av_insertion in = begin_insert(fid, peers, 1, flags);
	const struct fi_ops_av *real = efa_tp_real_ops(in.av->ops, fi_ops_av);

	return end_insert(&in, fid, real->insertsvc(fid, node, service, in.peers, flags, context));
}

static int av_insertsym(struct fid_av *fid, const char *node, size_t nodes, const char *service,
			size_t services, fi_addr_t *peers, uint64_t flags, void *context)
{
	struct efa_tp_av_insertion in = begin_insert(fid, peers, nodes * services, flags);
	const struct fi_ops_av *real = efa_tp_real_ops(in.av->ops, fi_ops_av);

	return end_insert(
		&in, fid,
		real->insertsym(fid, node, nodes, service, services, in.peers, flags, context));
}

static int av_remove(struct fid_av *fid, fi_addr_t *peers, size_t count, uint64_t flags)
{
	struct efa_tp_av *av = efa_tp_from_fid(&fid->fid, efa_tp_av);
	bool outermost;
	int ret = efa_tp_call_provider(
		outermost, efa_tp_real_ops(av->ops, fi_ops_av)->remove(fid, peers, count, flags));

	if (!outermost)
		return ret;
	if (ret) {
		efa_tp_setup_failed("fi_av_remove", -ret, count);
		return ret;
	}
	efa_tp_setup_lock();
	for (size_t i = 0; i < count; i++) {
		if (peers[i] >= av->capacity || !av->entries[peers[i]])
			continue;
		efa_tracepoint(setup_address_removed, efa_tp_now(), av->id, peers[i],
			       av->entries[peers[i]]->text);
		efa_tp_msg_ids_forget_peer(fid, peers[i]);
		free(av->entries[peers[i]]);
		av->entries[peers[i]] = NULL;
	}
	efa_tp_setup_unlock();
	return 0;
}

static int av_close(struct fid *fid)
{
	struct efa_tp_av *av = efa_tp_from_fid(fid, efa_tp_av);
	int ret = efa_tp_fid_close(&av->fid_ops, fid);

	if (ret)
		return ret;
	efa_tp_statedump_remove(&av->statedump);
	efa_tracepoint(setup_closed, av->id, 0, 0);
	for (size_t peer = 0; peer < av->capacity; peer++)
		free(av->entries[peer]);
	free(av->entries);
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
	return fid->ops->close == av_close ? efa_tp_from_fid(fid, efa_tp_av)->id : 0;
}

void efa_tp_av_wrap(struct efa_tp_domain *domain, struct fid_av *fid, const struct fi_av_attr *attr)
{
	struct efa_tp_av *av;

	if (attr && attr->flags & FI_AV_USER_ID)
		domain->user_ids = true;
	if (attr && attr->flags & FI_EVENT) {
		efa_tp_setup_untraced("an address vector that fills asynchronously", FI_ENOSYS);
		return;
	}
	av = calloc(1, sizeof(*av));
	if (!av) {
		efa_tp_setup_untraced("an address vector", FI_ENOMEM);
		return;
	}
	av->domain = domain;
	av->id = efa_tp_unique_id();
	efa_tp_ops_table_swap(&av->fid_ops, &fid->fid.ops, &fid_ops);
	efa_tp_ops_table_swap(&av->ops, &fid->ops, &av_ops);
	efa_tp_statedump_add(&av->statedump, emit_setup);
}
