/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Assigns the traces under a directory to the ranks of a communicator. The ranks may share a file
 * system, or each may see different traces on its local disk.
 */

#ifndef CTF_PARTITION_H
#define CTF_PARTITION_H

#include "ctf/trace.h"

/*
 * Collective. Gives every rank all trace classes, and the data stream files of some hosts. It fails
 * on all ranks or on none, and the root has the error message.
 */
bool ctf_partition_traces(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg);

#endif /* CTF_PARTITION_H */
