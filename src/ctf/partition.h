/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Divides the traces under a directory among a team, whose members may each see other ones. */

#ifndef CTF_PARTITION_H
#define CTF_PARTITION_H

#include "ctf/trace.h"

/*
 * Gives each member every layout, and the files of some hosts. It fails on all or on none, and the
 * leader has the cause.
 */
bool ctf_partition_traces(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg);

#endif /* CTF_PARTITION_H */
