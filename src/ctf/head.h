/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The header and context of one packet, for those who repair a stream rather than read it. */

#ifndef CTF_HEAD_H
#define CTF_HEAD_H

#include "ctf/packet_buffer.h"

struct ctf_head {
	/* Of the packet in its file, in bytes. */
	uint64_t offset;
	/* Where the first event would start, in bits. */
	uint64_t length;
	struct ctf_roles roles;
};

/* Returns false if no packet starts there. The packet itself may be cut short. */
bool ctf_head_read(struct ctf_head *props, struct ctf_window *buffer, const struct ctf_file *file,
		   uint64_t offset);

/* Returns the packet's size in bytes, or 0 unless all of it is in the file. */
uint64_t ctf_head_whole_size(const struct ctf_head *props, const struct ctf_file *file);

static inline bool ctf_head_has_events(const struct ctf_head *props)
{
	return props->roles.values[CTF_CONTENT_SIZE] > props->length;
}

/*
 * Changes a field in `head` and in the file. The field must have 64 bits in this machine's byte
 * order, as those of LTTng-UST do.
 */
bool ctf_head_write(struct ctf_head *props, int fd, enum ctf_role role, uint64_t value);

#endif /* CTF_HEAD_H */
