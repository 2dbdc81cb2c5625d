/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A libfabric client with one known fault or pattern of traffic, which the environment variable
 * SCENARIO names. hangs.c and slow.c have the scenarios.
 */

#ifndef SCENARIO_H
#define SCENARIO_H

#include <unistd.h>

#include "../messages/process.h"

#define MS UINT64_C(1000000)
#define ANY_SOURCE FI_ADDR_UNSPEC
#define SHORT 64
/* A message of this size completes only if both ends poll. */
#define LONG 200000

struct scenario {
	const char *name;
	void (*run)(void);
};

extern const struct scenario hangs[], slowdowns[];
extern struct process proc;

/* These post a tagged operation, or an untagged one if DIRECT is set. */
void send_to(fi_addr_t peer, uint64_t tag, size_t len);
void send_with(fi_addr_t peer, uint64_t tag, size_t len, uint64_t flags);
void receive_from(fi_addr_t peer, uint64_t tag, size_t len);

/* Polls the CQ once, and reads any error entry unless UNREAD is set. */
void poll_once(void);
/* Waits for all of this process's operations. */
void await(void);
/* Sends one message to the next rank, and then one to the previous rank. */
void exchange_with_neighbours(void);

/* These wait until the time is up, and then end the process, as a launcher would. */
_Noreturn void poll_until_end(void);
_Noreturn void sleep_until_end(void);
bool is_time_up(void);

#endif /* SCENARIO_H */
