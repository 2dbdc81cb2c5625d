/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The progress thread, which does a NIC's work while the application makes no call: it receives
 * packets, and sends the queued WRs. Polling does the same work, so the thread mostly sleeps beside
 * an application that polls. Under data path direct the application makes no such call, and the
 * thread does all of the work. Call these with the process lock held.
 */

#ifndef SOFT_PROGRESS_H
#define SOFT_PROGRESS_H

#include "types.h"

/* Has the thread serve a QP, and starts it if necessary. Returns 0 or an errno value. */
int soft_progress_add_qp(struct soft_qp *qp);
void soft_progress_remove_qp(struct soft_qp *qp);

#endif /* SOFT_PROGRESS_H */
