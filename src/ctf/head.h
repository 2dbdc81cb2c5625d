/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads and patches the fields in one packet's header and context. It is for code that repairs data
 * stream files; readers use ctf/packet.h.
 */

#ifndef CTF_HEAD_H
#define CTF_HEAD_H

#include "ctf/packet_buffer.h"

struct ctf_head {
	/* The packet's offset in its file, in bytes. */
	uint64_t offset;
	/* The offset of the first event record in the packet, in bits. */
	uint64_t length;
	struct ctf_roles roles;
};

/* Returns false if no packet starts at `offset`. The packet's content may be truncated. */
bool ctf_head_read(struct ctf_head *props, struct ctf_window *buffer, const struct ctf_file *file,
		   uint64_t offset);

/* Returns the packet's total size in bytes, or 0 if the file does not hold all of it. */
uint64_t ctf_head_whole_size(const struct ctf_head *props, const struct ctf_file *file);

static inline bool ctf_head_has_events(const struct ctf_head *props)
{
	return props->roles.values[CTF_CONTENT_SIZE] > props->length;
}

/*
 * Sets a field, both in `props` and in the file. The field must have 64 bits in the native byte
 * order, as LTTng-UST's do.
 */
bool ctf_head_write(struct ctf_head *props, int fd, enum ctf_role role, uint64_t value);

#endif /* CTF_HEAD_H */
