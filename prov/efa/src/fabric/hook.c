/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The entry point of libefa_tp_hook.so, the hook provider. Start reading fabric/ here.
 *
 * With FI_HOOK=efa_tp, libfabric passes each new fabric to hook_fabric(). To wrap an object is to
 * swap its ops tables for copies that lead to the plug-in (ops_table.h). Each wrapped object wraps
 * the objects that the application opens from it:
 *
 * hook.c	the fabric
 * domain.c	domains, which open the objects of av.c, cntr.c, cq.c, ep.c and mr.c
 * op.h		the posting of an operation, for msg.c, tagged.c, rma.c and atomic.c
 * pending.c	the operations that have been posted, and have not completed
 * cq_read.c	the completion of an operation
 *
 * eagain.c, peek.c and polling.c summarize waiting, and counters.c keeps totals for the recorder.
 * If an object cannot be wrapped, it stays as it is, and efa:setup_untraced says so.
 */

#include <pthread.h>

#include "core/call.h"
#include "core/init.h"
#include "core/lttng_fds.h"
#include "core/process.h"
#include "core/recorder.h"
#include "core/setup_error.h"
#include "core/tracer.h"
#include "direct/intercept.h"
#include "fabric/domain.h"
#include "fabric/fid.h"
#include "fabric/ops_table.h"
#include "fabric/provider.h"
#include "mpi/start.h"
#include "verbs/intercept.h"

struct efa_tp_fabric {
	struct efa_tp_ops_table fid_ops, ops;
	const struct fi_provider *provider;
};

static atomic_bool verbs_intercepted;

/*
 * Providers open fabrics for their own use too: shm under efa, and tcp under ofi_rxm. They open the
 * domains of those fabrics inside a wrapped call. Such domains are not wrapped, so that each
 * message is traced only once.
 */
static int handle_domain_open(struct fid_fabric *fid, const struct fi_info *info,
			      struct fid_domain **domain, bool outermost, int ret)
{
	if (outermost && ret)
		efa_tp_setup_failed("fi_domain", -ret, EFA_TP_NONE64);
	else if (outermost)
		efa_tp_domain_wrap(*domain, info,
				   efa_tp_from_fid(&fid->fid, efa_tp_fabric)->provider,
				   fid->api_version);
	return ret;
}

static const struct fi_ops_fabric *real_ops(const struct fid_fabric *fid)
{
	return efa_tp_real_ops(efa_tp_from_fid(&fid->fid, efa_tp_fabric)->ops, fi_ops_fabric);
}

static int open_domain(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **domain,
		       void *context)
{
	bool outermost;
	int ret =
		efa_tp_call_provider(outermost, real_ops(fid)->domain(fid, info, domain, context));

	return handle_domain_open(fid, info, domain, outermost, ret);
}

static int open_domain2(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **domain,
			uint64_t flags, void *context)
{
	bool outermost;
	int ret = efa_tp_call_provider(outermost,
				       real_ops(fid)->domain2(fid, info, domain, flags, context));

	return handle_domain_open(fid, info, domain, outermost, ret);
}

static int fabric_close(struct fid *fid)
{
	struct efa_tp_fabric *fabric = efa_tp_from_fid(fid, efa_tp_fabric);
	int ret = efa_tp_fid_close(&fabric->fid_ops, fid);

	if (!ret)
		free(fabric);
	return ret;
}

static const struct fi_ops fid_ops = { .size = sizeof(struct fi_ops), .close = fabric_close };

static const struct fi_ops_fabric fabric_ops = {
	.size = sizeof(struct fi_ops_fabric),
	.domain = open_domain,
	.domain2 = open_domain2,
};

/* This cannot run at load time, when no provider is known yet. */
static void init_once(const struct fi_provider *provider)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool started;

	pthread_mutex_lock(&lock);
	if (!started)
		efa_tp_core_init(provider->fi_version, provider->fabric);
	started = true;
	efa_tp_process_id();
	efa_tp_mpi_start();
	if (!verbs_intercepted && !strcmp(provider->name, "efa")) {
		efa_tp_verbs_intercept(provider->fabric);
		efa_tp_direct_intercept(provider->fabric);
		verbs_intercepted = true;
	}
	pthread_mutex_unlock(&lock);
}

/*
 * The hook stays loaded when libfabric is unloaded. If libfabric is loaded again, its imports must
 * be redirected again.
 */
static void cleanup(void)
{
	verbs_intercepted = false;
}

/* libfabric passes the open fabric in attr->fabric, and the fabric's provider as `context`. */
static int hook_fabric(struct fi_fabric_attr *attr, struct fid_fabric **result, void *context)
{
	struct fid_fabric *fid = attr->fabric;
	struct efa_tp_fabric *fabric;

	*result = fid;
	/* FI_HOOK may name this hook twice. */
	if (fid->fid.ops->close == fabric_close)
		return 0;
	efa_tp_tracer_resume();
	efa_tp_recorder_join();
	init_once(context);

	fabric = calloc(1, sizeof(*fabric));
	if (!fabric) {
		efa_tp_setup_untraced("a fabric", FI_ENOMEM);
		return 0;
	}
	fabric->provider = context;
	efa_tp_ops_table_swap(&fabric->fid_ops, &fid->fid.ops, &fid_ops);
	efa_tp_ops_table_swap(&fabric->ops, &fid->ops, &fabric_ops);
	return 0;
}

EFA_TP_EXPORT struct fi_provider *fi_prov_ini(void)
{
	static struct fi_provider provider = EFA_TP_PROVIDER(hook_fabric, cleanup);

	efa_tp_lttng_fds_protect();
	efa_tp_recorder_join();
	return &provider;
}
