/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The helper is a short-lived process that takes the stacks of one process of the job. It is
 * efa-recorder with arguments. So whatever holds it up does not hold up the recorder.
 */

#ifndef RECORD_DAEMON_STACKS_HELPER_H
#define RECORD_DAEMON_STACKS_HELPER_H

#include "base/clock.h"
#include "base/pack.h"
#include "record/daemon/events/code_records.h"

/* The helper's arguments are this, and a pid. */
#define HELPER_ARGUMENT "--stacks-of"

/* The helper ends itself after this time, even if its recorder is gone. */
#define HELPER_TIMEOUT (6 * SECOND)

/* For each thread, it writes to stdout a uint64_t of length, and so many bytes of pack_thread(). */
_Noreturn void helper_run(pid_t pid);

void pack_thread(struct packer *packer, struct thread_record *thread);

#endif /* RECORD_DAEMON_STACKS_HELPER_H */
