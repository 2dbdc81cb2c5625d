/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The struct fi_provider with which the plug-in registers as a hook. */

#ifndef EFA_TP_FABRIC_PROVIDER_H
#define EFA_TP_FABRIC_PROVIDER_H

#include <rdma/providers/fi_prov.h>

/* The name for FI_HOOK. */
#define EFA_TP_HOOK "efa_tp"
#define EFA_TP_PROVIDER_NAME "ofi_hook_" EFA_TP_HOOK

/*
 * A provider without getinfo is a hook. The struct cannot be const, since libfabric writes to it.
 */
#define EFA_TP_PROVIDER(fabric_, cleanup_)                                               \
	{                                                                                \
		.version = FI_VERSION(1, 0), .fi_version = FI_VERSION(1, 17),            \
		.name = EFA_TP_PROVIDER_NAME, .fabric = (fabric_), .cleanup = (cleanup_) \
	}

/* Marks fi_prov_ini(), the one function that libfabric looks up in a plug-in. */
#define EFA_TP_EXPORT __attribute__((visibility("default")))

#endif /* EFA_TP_FABRIC_PROVIDER_H */
