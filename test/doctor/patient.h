/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A libfabric client with one known ailment, which AILMENT names. */

#ifndef PATIENT_H
#define PATIENT_H

#include <unistd.h>

#include "../messages/serial.h"

#define MS UINT64_C(1000000)
#define ANYONE FI_ADDR_UNSPEC
#define SHORT 64
/* It needs both ends to poll. */
#define LONG 200000

struct ailment {
	const char *name;
	void (*play)(void);
};

extern const struct ailment hangs[], slowdowns[];
extern struct node node;

/* With DIRECT, they have no tag. */
void send_to(fi_addr_t peer, uint64_t tag, size_t len);
void send_with(fi_addr_t peer, uint64_t tag, size_t len, uint64_t flags);
void receive_from(fi_addr_t peer, uint64_t tag, size_t len);

/* Polls once, and reads any error. */
void look(void);
/* Waits for all of its operations. */
void await(void);
/* One message from each process to the next, and one back. */
void greet(void);

/* Each goes on until the job is ended, as by a launcher. Only the first polls. */
_Noreturn void hang(void);
_Noreturn void doze(void);
bool is_time_up(void);

#endif /* PATIENT_H */
