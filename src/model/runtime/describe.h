/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Describes processes, tags and operations for people. The caller must escape the results. */

#ifndef RUNTIME_DESCRIBE_H
#define RUNTIME_DESCRIBE_H

#include "base/buffer.h"
#include "model/runtime/runtimes.h"

/* Such as "rank 3", or "pid 4711" with its host if the job has several. */
struct process_text {
	char text[96];
};
struct process_text process_text(const struct job *job, const struct process *process);

/* Such as "0x2A (MPI 42)". */
struct tag_text {
	char text[48];
};
struct tag_text tag_text(uint64_t tag, struct tag_info info);

/* Such as "send of 64 B to rank 1, tag 0x2A", and how it failed. */
void describe_op(const struct job *job, const struct op *op, struct buffer *out);

#define SOFTWARE_DEVICE "The device was software: these are not the times of an EFA NIC."

/* Returns a sentence to print below any times, or NULL if they are known to be a NIC's. */
static inline const char *device_remark(const struct job *job)
{
	if (job->is_software)
		return SOFTWARE_DEVICE;
	return job->enabled.domains ?
		       NULL :
		       "The trace does not say whether the device was a NIC or software.";
}

/* For whoever asks for the messages of a trace that has only counters. */
#define ONLY_COUNTERS                                                                  \
	"the trace has only counters, and so no single message, operation or packet: " \
	"`efa-trace report` gives their totals, and `record --level ops` or `--flight` keeps each"

#endif /* RUNTIME_DESCRIBE_H */
