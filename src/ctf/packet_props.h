/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads and patches the fields in one packet's header and context. It is for code that repairs data
 * stream files; readers use ctf/packet.h.
 */

#ifndef CTF_PACKET_PROPS_H
#define CTF_PACKET_PROPS_H

#include "ctf/packet_buffer.h"

struct ctf_packet_props {
	/* The packet's offset in its file, in bytes. */
	uint64_t offset;
	/* The offset of the first event record in the packet, in bits. */
	uint64_t events_offset;
	struct ctf_roles roles;
};

/* Returns false if no packet starts at `offset`. The packet's content may be truncated. */
bool ctf_packet_props_read(struct ctf_packet_props *props, struct ctf_packet_buffer *buffer,
			   const struct ctf_file *file, uint64_t offset);

/* Returns the packet's total size in bytes, or 0 if the file does not hold all of it. */
uint64_t ctf_packet_complete_size(const struct ctf_packet_props *props,
				  const struct ctf_file *file);

static inline bool ctf_packet_has_events(const struct ctf_packet_props *props)
{
	return props->roles.values[CTF_ROLE_CONTENT_SIZE] > props->events_offset;
}

/*
 * Sets a field, both in `props` and in the file. The field must have 64 bits in the native byte
 * order, as LTTng-UST's do.
 */
bool ctf_packet_props_write(struct ctf_packet_props *props, int fd, enum ctf_role role,
			    uint64_t value);

#endif /* CTF_PACKET_PROPS_H */
