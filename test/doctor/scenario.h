/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A libfabric client with one known ailment, which SCENARIO names. */

#ifndef SCENARIO_H
#define SCENARIO_H

#include <unistd.h>

#include "../messages/process.h"

#define MS UINT64_C(1000000)
#define ANY_SOURCE FI_ADDR_UNSPEC
#define SHORT 64
/* It needs both ends to poll. */
#define LONG 200000

struct scenario {
	const char *name;
	void (*run)(void);
};

extern const struct scenario hangs[], slowdowns[];
extern struct process proc;

/* With DIRECT, they have no tag. */
void send_to(fi_addr_t peer, uint64_t tag, size_t len);
void send_with(fi_addr_t peer, uint64_t tag, size_t len, uint64_t flags);
void receive_from(fi_addr_t peer, uint64_t tag, size_t len);

/* Polls once, and reads any error. */
void poll_once(void);
/* Waits for all of its operations. */
void await(void);
/* One message from each process to the next, and one back. */
void exchange_with_neighbours(void);

/* Each goes on until the job is ended, as by a launcher. Only the first polls. */
_Noreturn void poll_until_end(void);
_Noreturn void sleep_until_end(void);
bool is_time_up(void);

#endif /* SCENARIO_H */
