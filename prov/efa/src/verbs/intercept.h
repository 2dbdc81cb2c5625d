/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The device tap: sees what the EFA provider posts to the NIC and polls from it.
 *
 * It redirects the provider's imports from libibverbs and libefa, which reveals
 * each queue pair, and then swaps the function pointers of that queue pair, of
 * its completion queues and of its NIC.
 */

#ifndef EFA_TP_VERBS_INTERCEPT_H
#define EFA_TP_VERBS_INTERCEPT_H

/* `code` is any address inside the EFA provider. Call before it opens a domain. */
void efa_tp_verbs_intercept(const void *code);

#endif /* EFA_TP_VERBS_INTERCEPT_H */
