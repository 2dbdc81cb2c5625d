/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of fi_ops_domain, and the call site of efa:setup_domain. */

#include "fabric/domain.h"

#include <stdio.h>

#include "core/call.h"
#include "core/fid_state.h"
#include "core/process.h"
#include "core/recorder.h"
#include "core/setup_error.h"
#include "core/shared_memory.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "fabric/av.h"
#include "fabric/cntr.h"
#include "fabric/cq.h"
#include "fabric/ep.h"
#include "fabric/fid.h"
#include "fabric/mr.h"
#include "fabric/ops_table.h"
#include "fabric/types.h"
#include "verbs/nic.h"

/* The providers whose source has been checked to work with swapped ops tables. */
static const char *const known_providers[] = { "efa", "shm", "tcp", "net", "ofi_rxm" };

/*
 * The body of each wrapper: calls `function` of the provider's fi_ops_domain. If that opened an
 * object for the application, evaluates `wrap`. `name` and `size` are for efa:setup_failed.
 */
#define OPEN(name, size, wrap, function, fid_domain, ...)                                          \
	({                                                                                         \
		struct efa_tp_domain *domain = efa_tp_from_fid(&(fid_domain)->fid, efa_tp_domain); \
		const struct fi_ops_domain *real = efa_tp_real_ops(domain->ops, fi_ops_domain);    \
		bool outermost;                                                                    \
		int ret =                                                                          \
			efa_tp_call_provider(outermost, real->function(fid_domain, __VA_ARGS__));  \
                                                                                                   \
		if (outermost && ret)                                                              \
			efa_tp_setup_failed(name, -ret, size);                                     \
		else if (outermost)                                                                \
			wrap;                                                                      \
		ret;                                                                               \
	})

static int av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **av,
		   void *context)
{
	return OPEN("fi_av_open", attr ? attr->count : EFA_TP_NONE64,
		    efa_tp_av_wrap(domain, *av, attr), av_open, fid, attr, av, context);
}

static int cq_open(struct fid_domain *fid, struct fi_cq_attr *attr, struct fid_cq **cq,
		   void *context)
{
	return OPEN("fi_cq_open", attr ? attr->size : EFA_TP_NONE64,
		    efa_tp_cq_wrap(domain, *cq, attr), cq_open, fid, attr, cq, context);
}

static int cntr_open(struct fid_domain *fid, struct fi_cntr_attr *attr, struct fid_cntr **cntr,
		     void *context)
{
	return OPEN("fi_cntr_open", EFA_TP_NONE64, efa_tp_cntr_wrap(domain, *cntr), cntr_open, fid,
		    attr, cntr, context);
}

static int endpoint(struct fid_domain *fid, struct fi_info *info, struct fid_ep **ep, void *context)
{
	return OPEN("fi_endpoint", EFA_TP_NONE64, efa_tp_ep_wrap(domain, *ep, info), endpoint, fid,
		    info, ep, context);
}

static int endpoint2(struct fid_domain *fid, struct fi_info *info, struct fid_ep **ep,
		     uint64_t flags, void *context)
{
	return OPEN("fi_endpoint", EFA_TP_NONE64, efa_tp_ep_wrap(domain, *ep, info), endpoint2, fid,
		    info, ep, flags, context);
}

/* The EFA provider supports neither scalable endpoints nor shared receive contexts. */
static int scalable_ep(struct fid_domain *fid, struct fi_info *info, struct fid_ep **ep,
		       void *context)
{
	return OPEN("fi_scalable_ep", EFA_TP_NONE64,
		    efa_tp_setup_untraced("a scalable endpoint", FI_ENOSYS), scalable_ep, fid, info,
		    ep, context);
}

static int srx_ctx(struct fid_domain *fid, struct fi_rx_attr *attr, struct fid_ep **ep,
		   void *context)
{
	return OPEN("fi_srx_context", EFA_TP_NONE64,
		    efa_tp_setup_untraced("a shared receive context", FI_ENOSYS), srx_ctx, fid,
		    attr, ep, context);
}

static const struct fi_ops_domain domain_ops = {
	.size = sizeof(struct fi_ops_domain),
	.av_open = av_open,
	.cq_open = cq_open,
	.endpoint = endpoint,
	.scalable_ep = scalable_ep,
	.cntr_open = cntr_open,
	.srx_ctx = srx_ctx,
	.endpoint2 = endpoint2,
};

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	efa_tracepoint(setup_domain,
		       &efa_tp_container_of(entry, struct efa_tp_domain, statedump)->info);
}

static int domain_close(struct fid *fid)
{
	struct efa_tp_domain *domain = efa_tp_from_fid(fid, efa_tp_domain);
	int ret = efa_tp_fid_close(&domain->fid_ops, fid);

	if (ret)
		return ret;
	efa_tp_statedump_remove(&domain->statedump);
	efa_tp_fid_state_close(domain->state);
	if (domain->cntr_poll_state)
		efa_tp_shared_pending_close(domain->cntr_poll_state);
	efa_tp_poll_list_close(&domain->cntr_poll_list);
	free(domain);
	return 0;
}

static const struct fi_ops fid_ops = { .size = sizeof(struct fi_ops), .close = domain_close };

/* Returns NULL if the domain's objects can be wrapped, or else the text for efa:setup_untraced. */
static const char *reason_not_to_wrap(const struct fi_provider *provider,
				      const struct fi_info *info)
{
	/* tcp recognizes such a domain by the address of its ops table. */
	if (!strcmp(provider->name, "tcp") && provider->fi_version >= FI_VERSION(1, 21) &&
	    info->domain_attr && info->domain_attr->threading == FI_THREAD_COMPLETION)
		return "a tcp domain with FI_THREAD_COMPLETION";
	for (size_t i = 0; i < efa_tp_array_size(known_providers); i++)
		if (!strcmp(provider->name, known_providers[i]))
			return NULL;
	return "a domain of a provider that efa-trace does not know";
}

static const char *copy_name(char copy[EFA_TP_NAME_SIZE], const char *text)
{
	snprintf(copy, EFA_TP_NAME_SIZE, "%s", text ? text : "");
	return copy;
}

static void describe(struct efa_tp_domain *domain, const struct fi_provider *provider,
		     const struct fi_info *info)
{
	static const struct fi_fabric_attr no_fabric;
	const struct fi_fabric_attr *fabric = info->fabric_attr ? info->fabric_attr : &no_fabric;
	const struct fi_device_attr *nic = info->nic ? info->nic->device_attr : NULL;

	domain->info = (struct efa_tp_domain_info){
		.time = efa_tp_now(),
		.process = efa_tp_process_id(),
		.domain = domain->state->id,
		.provider = copy_name(domain->provider,
				      fabric->prov_name ? fabric->prov_name : provider->name),
		.fabric = copy_name(domain->fabric, fabric->name),
		.name = copy_name(domain->name, info->domain_attr ? info->domain_attr->name : NULL),
		.nic = copy_name(domain->nic, nic ? nic->name : NULL),
	};
	/* An EFA domain is named after its NIC. */
	domain->info.software = efa_tp_nic_is_software(domain->name);
	domain->is_efa = !strcmp(provider->name, "efa");
	domain->is_efa_direct = domain->is_efa && !strcmp(domain->fabric, "efa-direct");
	/* From libfabric 2.1, dgram endpoints share efa-direct's code. */
	domain->needs_context = domain->is_efa_direct ||
				(domain->is_efa && provider->fi_version >= FI_VERSION(2, 1) &&
				 info->ep_attr && info->ep_attr->type == FI_EP_DGRAM);
}

void efa_tp_domain_wrap(struct fid_domain *fid, const struct fi_info *info,
			const struct fi_provider *provider, uint32_t api_version)
{
	struct efa_tp_domain *domain = calloc(1, sizeof(*domain));
	const char *untraced = reason_not_to_wrap(provider, info);

	if (domain)
		domain->state = efa_tp_fid_state_open();
	if (!domain || !domain->state) {
		free(domain);
		efa_tp_setup_untraced("a domain", FI_ENOMEM);
		return;
	}
	describe(domain, provider, info);
	domain->has_mr_iface = api_version >= FI_VERSION(1, 10);
	efa_tp_ops_table_swap(&domain->fid_ops, &fid->fid.ops, &fid_ops);
	efa_tp_statedump_add(&domain->statedump, emit_setup);
	efa_tp_recorder_report_domain(&domain->info);
	if (untraced) {
		efa_tp_setup_untraced(untraced, FI_ENOSYS);
		return;
	}
	efa_tp_ops_table_swap(&domain->ops, &fid->ops, &domain_ops);
	efa_tp_ops_table_swap(&domain->mr, &fid->mr, &efa_tp_mr_ops);
}
