/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Keeps LTTng off the program's files. Many a program closes all its descriptors, or puts
 * a file of its own on a number that it picks. LTTng would go on writing to those numbers,
 * close them at exit, and abort if one is not open.
 */

#ifndef EFA_TP_CORE_LTTNG_FDS_H
#define EFA_TP_CORE_LTTNG_FDS_H

/* From the first call on, LTTng uses a descriptor only while it is the file that it opened. */
void efa_tp_lttng_fds_protect(void);

/* Moves a new descriptor to a number from `lowest` that LTTng does not list. Returns it, or -1. */
int efa_tp_lttng_fd_move(int fd, int lowest);

#endif /* EFA_TP_CORE_LTTNG_FDS_H */
