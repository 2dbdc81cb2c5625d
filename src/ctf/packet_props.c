/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fields are found by their roles, so the same code serves CTF 1.8 and CTF 2. */

#include "config.h"

#include "ctf/packet_props.h"

#include <unistd.h>

bool ctf_packet_props_read(struct ctf_packet_props *props, struct ctf_packet_buffer *buffer,
			   const struct ctf_file *file, uint64_t offset)
{
	if (offset >= file->size ||
	    !ctf_packet_buffer_begin(buffer, file, offset, CTF_PACKET_PREFIX_SIZE))
		return false;
	*props = (struct ctf_packet_props){ offset, buffer->decoder.position, buffer->roles };
	return true;
}

uint64_t ctf_packet_complete_size(const struct ctf_packet_props *props, const struct ctf_file *file)
{
	uint64_t bits = props->roles.values[CTF_ROLE_PACKET_SIZE];

	return props->roles.bits[CTF_ROLE_PACKET_SIZE] && bits >= props->events_offset &&
			       bits / 8 <= file->size - props->offset ?
		       bits / 8 :
		       0;
}

bool ctf_packet_props_write(struct ctf_packet_props *props, int fd, enum ctf_role role,
			    uint64_t value)
{
	uint32_t end = props->roles.ends[role];

	props->roles.values[role] = value;
	return props->roles.bits[role] == 64 && end % 8 == 0 &&
	       pwrite(fd, &value, sizeof(value), props->offset + end / 8 - sizeof(value)) ==
		       sizeof(value);
}
