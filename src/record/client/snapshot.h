/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* `efa-trace snapshot`: has a job's flight recorders saved. */

#ifndef RECORD_CLIENT_SNAPSHOT_H
#define RECORD_CLIENT_SNAPSHOT_H

/*
 * If killed recorders have left buffers on this host, saves those. Otherwise asks the running job,
 * and waits for every node to reply. Prints the snapshot's directory, and returns an exit status.
 */
int snapshot_run(const char *output);

#endif /* RECORD_CLIENT_SNAPSHOT_H */
