/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wraps a domain, and through it each object that the application opens in the domain. */

#ifndef EFA_TP_FABRIC_DOMAIN_H
#define EFA_TP_FABRIC_DOMAIN_H

#include <rdma/fi_domain.h>
#include <rdma/providers/fi_prov.h>

/* `api_version` is the version of libfabric's interface that the application asked for. */
void efa_tp_domain_wrap(struct fid_domain *fid, const struct fi_info *info,
			const struct fi_provider *provider, uint32_t api_version);

#endif /* EFA_TP_FABRIC_DOMAIN_H */
