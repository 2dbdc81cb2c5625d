/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds a packet's fields by their roles in the metadata, so CTF 1.8 and 2 are alike here. */

#include "config.h"

#include "ctf/head.h"

#include <unistd.h>

bool ctf_head_read(struct ctf_head *head, struct ctf_window *window, const struct ctf_file *file,
		   uint64_t offset)
{
	if (offset >= file->size || !ctf_window_head(window, file, offset, CTF_HEAD_SIZE))
		return false;
	*head = (struct ctf_head){ offset, window->bits.position, window->roles };
	return true;
}

uint64_t ctf_head_whole_size(const struct ctf_head *head, const struct ctf_file *file)
{
	uint64_t bits = head->roles.values[CTF_PACKET_SIZE];

	return head->roles.bits[CTF_PACKET_SIZE] && bits >= head->length &&
			       bits / 8 <= file->size - head->offset ?
		       bits / 8 :
		       0;
}

bool ctf_head_write(struct ctf_head *head, int fd, enum ctf_role role, uint64_t value)
{
	uint32_t end = head->roles.ends[role];

	head->roles.values[role] = value;
	return head->roles.bits[role] == 64 && end % 8 == 0 &&
	       pwrite(fd, &value, sizeof(value), head->offset + end / 8 - sizeof(value)) ==
		       sizeof(value);
}
