/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fields are found by their roles, so the same code serves CTF 1.8 and CTF 2. */

#include "config.h"

#include "ctf/head.h"

#include <unistd.h>

bool ctf_head_read(struct ctf_head *props, struct ctf_window *buffer, const struct ctf_file *file,
		   uint64_t offset)
{
	if (offset >= file->size ||
	    !ctf_packet_buffer_begin(buffer, file, offset, CTF_PACKET_PREFIX_SIZE))
		return false;
	*props = (struct ctf_head){ offset, buffer->bits.position, buffer->roles };
	return true;
}

uint64_t ctf_head_whole_size(const struct ctf_head *props, const struct ctf_file *file)
{
	uint64_t bits = props->roles.values[CTF_PACKET_SIZE];

	return props->roles.bits[CTF_PACKET_SIZE] && bits >= props->length &&
			       bits / 8 <= file->size - props->offset ?
		       bits / 8 :
		       0;
}

bool ctf_head_write(struct ctf_head *props, int fd, enum ctf_role role, uint64_t value)
{
	uint32_t end = props->roles.ends[role];

	props->roles.values[role] = value;
	return props->roles.bits[role] == 64 && end % 8 == 0 &&
	       pwrite(fd, &value, sizeof(value), props->offset + end / 8 - sizeof(value)) ==
		       sizeof(value);
}
