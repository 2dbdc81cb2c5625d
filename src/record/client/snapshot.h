/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Asks a running job for a snapshot. */

#ifndef RECORD_CLIENT_SNAPSHOT_H
#define RECORD_CLIENT_SNAPSHOT_H

/*
 * Prints the snapshot's directory once every node has answered, or once it has saved what a killed
 * recorder has left on this host. Returns an exit status.
 */
int snapshot_run(const char *output);

#endif /* RECORD_CLIENT_SNAPSHOT_H */
