/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list of fields, and those that take more than one load to read. */

#include "config.h"

#include "model/bind/efa_fields.h"

#include <arpa/inet.h>

#include "base/map.h"

#define GID_SIZE 16

#define FIELD_SPEC(name) { #name, 0 },
const struct field_spec efa_field_specs[EFA_FIELD_COUNT] = { EACH_EFA_FIELD(FIELD_SPEC) };

uint32_t event_pid(const struct event *event)
{
	return has_field(event, F_vpid) ? field(event, F_vpid) :
					  ctf_origin_of(event->raw->class).trace_pid.integer;
}

uint64_t gid_of_event(const struct event *event)
{
	const struct ctf_field *gid = ctf_find_field(event->raw->class, "gid", false);
	struct ctf_decoder bits;

	if (!gid || !gid->fc->is_skippable || gid->fc->size != 8 * GID_SIZE)
		return 0;
	bits = ctf_field_decoder(event->raw, gid);
	return bits.position % 8 ?
		       0 :
		       hash_text(0, (const char *)bits.data + bits.position / 8, GID_SIZE);
}

uint64_t gid_of_text(const char *text)
{
	char bytes[GID_SIZE];

	return inet_pton(AF_INET6, text, bytes) == 1 ? hash_text(0, bytes, sizeof(bytes)) : 0;
}
