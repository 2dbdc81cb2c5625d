/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Stands in for the tracepoints of a libfabric that was built with LTTng: a second
 * set of efa: probes, compiled from our header as libfabric would, with a call site.
 */

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE

#include "efa_tp_def.h"

#include <dlfcn.h>

/* Both sets of probes are loaded once the real fi_fabric() has returned. */
int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
	int ret = ((__typeof__(fi_fabric) *)dlsym(RTLD_NEXT, "fi_fabric"))(attr, fabric, context);
	static int fired;

	if (!fired++)
		lttng_ust_tracepoint(efa, send_begin_msg_context, 0xF00D, 0);
	return ret;
}
