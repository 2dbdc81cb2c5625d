/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the writers of the two kinds of rank share. */

#ifndef BENCH_GENERATE_EVENTS_H
#define BENCH_GENERATE_EVENTS_H

#include <netinet/in.h>

#include "generate.h"
#include "generate_ctf.h"

#define CONTEXT 0x550000000000

/* The values of efa_tp_def.h, which cannot be included without LTTng. */
enum {
	TAGGED = 0x1,
	DATA = 0x2,
	MORE = 0x4,
	END_RECV = 0x4,
	END_NO_DATA = 0x40,
	END_AFTER_IDLE = 0x80
};
enum {
	PACKETS_HEADERS = 1,
	PACKETS_NO_HEADERS = 2,
	TYPE_RDM = 3,
	FORMAT_DATA = 3,
	FORMAT_TAGGED = 4,
	EAGER_TAGRTM = 65
};

struct address {
	uint8_t gid[16];
	uint32_t qkey;
	char gid_text[INET6_ADDRSTRLEN], text[96];
};

void make_address(struct address *address, uint32_t rank, uint32_t rail, uint32_t qpn);
void write_nccl_rank(struct stream *out, const struct job *job, uint32_t number);

#endif
