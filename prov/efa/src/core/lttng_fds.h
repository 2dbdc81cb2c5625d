/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Keeps LTTng from using the program's files. Many programs close all their descriptors, or dup2()
 * a file to a number that they pick. LTTng would continue to write to those numbers, close them at
 * exit, and abort if one is not open.
 */

#ifndef EFA_TP_CORE_LTTNG_FDS_H
#define EFA_TP_CORE_LTTNG_FDS_H

/*
 * After the first call, LTTng uses a descriptor only while it refers to the file that LTTng opened.
 */
void efa_tp_lttng_fds_protect(void);

/*
 * Moves `fd` to a number that is at least `lowest`, and that LTTng does not track. Returns the new
 * descriptor, or -1 with `fd` still open.
 */
int efa_tp_lttng_fd_move(int fd, int lowest);

#endif /* EFA_TP_CORE_LTTNG_FDS_H */
