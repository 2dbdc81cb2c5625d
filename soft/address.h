/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The address of a QP: a GID and a QP number.
 *
 * A GID's subnet prefix is fe80::, with a hash of the fabric's name in the low 32 bits. Its
 * interface ID is seven bytes that identify the node, and one byte with the NIC's index.
 */

#ifndef SOFT_ADDRESS_H
#define SOFT_ADDRESS_H

#include <endian.h>
#include <infiniband/verbs.h>

#include "settings.h"

/* The two halves of the GID are in host byte order. */
struct soft_address {
	uint64_t subnet_prefix, interface_id;
	uint32_t qpn;
};

static inline struct soft_address soft_own_address(unsigned int nic, uint32_t qpn)
{
	return (struct soft_address){ 0xfe80ULL << 48 | soft_settings.fabric,
				      soft_settings.node << 8 | nic, qpn };
}

static inline unsigned int soft_nic_index_of(const struct soft_address *address)
{
	return address->interface_id & 0xff;
}

static inline bool soft_on_our_fabric(const struct soft_address *address)
{
	return address->subnet_prefix == soft_own_address(0, 0).subnet_prefix;
}

static inline union ibv_gid soft_gid_of(const struct soft_address *address)
{
	return (union ibv_gid){ .global = { htobe64(address->subnet_prefix),
					    htobe64(address->interface_id) } };
}

static inline struct soft_address soft_address_of(const union ibv_gid *gid)
{
	return (struct soft_address){ be64toh(gid->global.subnet_prefix),
				      be64toh(gid->global.interface_id), 0 };
}

/* For tsearch(), on structs whose first member is a struct soft_address. */
static inline int soft_address_compare(const void *left, const void *right)
{
	const struct soft_address *a = left, *b = right;

	if (a->interface_id != b->interface_id)
		return a->interface_id < b->interface_id ? -1 : 1;
	if (a->subnet_prefix != b->subnet_prefix)
		return a->subnet_prefix < b->subnet_prefix ? -1 : 1;
	return (a->qpn > b->qpn) - (a->qpn < b->qpn);
}

#endif /* SOFT_ADDRESS_H */
