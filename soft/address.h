/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a queue pair is. A GID is fe80::, the fabric, seven bytes of node and one of NIC. */

#ifndef SOFT_ADDRESS_H
#define SOFT_ADDRESS_H

#include <endian.h>
#include <infiniband/verbs.h>

#include "settings.h"

/* The two halves of a GID, in host order, and a queue pair's number. */
struct soft_address {
	uint64_t prefix, port;
	uint32_t qpn;
};

static inline struct soft_address soft_own_address(unsigned int card, uint32_t qpn)
{
	return (struct soft_address){ 0xfe80ULL << 48 | soft_settings.fabric,
				      soft_settings.node << 8 | card, qpn };
}

static inline unsigned int soft_card_of(const struct soft_address *address)
{
	return address->port & 0xff;
}

static inline bool soft_on_our_fabric(const struct soft_address *address)
{
	return address->prefix == soft_own_address(0, 0).prefix;
}

static inline union ibv_gid soft_gid_of(const struct soft_address *address)
{
	return (union ibv_gid){ .global = { htobe64(address->prefix), htobe64(address->port) } };
}

static inline struct soft_address soft_address_of(const union ibv_gid *gid)
{
	return (struct soft_address){ be64toh(gid->global.subnet_prefix),
				      be64toh(gid->global.interface_id), 0 };
}

/* For tsearch(), on objects that start with their address. */
static inline int soft_address_compare(const void *left, const void *right)
{
	const struct soft_address *a = left, *b = right;

	if (a->port != b->port)
		return a->port < b->port ? -1 : 1;
	if (a->prefix != b->prefix)
		return a->prefix < b->prefix ? -1 : 1;
	return (a->qpn > b->qpn) - (a->qpn < b->qpn);
}

#endif /* SOFT_ADDRESS_H */
