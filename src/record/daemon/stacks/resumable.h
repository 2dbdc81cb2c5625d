/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Knows which blocked system calls a stop does not disturb. */

#ifndef RECORD_DAEMON_STACKS_RESUMABLE_H
#define RECORD_DAEMON_STACKS_RESUMABLE_H

#include "record/daemon/stacks/thread_status.h"

/* Whether the call goes on after a stop as if there had been none, with the time that was left. */
bool call_resumes_after_stop(pid_t pid, const struct blocked_call *call);

#endif /* RECORD_DAEMON_STACKS_RESUMABLE_H */
