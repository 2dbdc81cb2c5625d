/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A failure is classified by the name of the call. */

#include "config.h"

#include "analysis/doctor/state/setup_failures.h"

#include <errno.h>

static const char *const calls[RESOURCE_OTHER] = {
	[RESOURCE_MR] = "fi_mr_reg ibv_reg_mr ibv_reg_dmabuf_mr",
	[RESOURCE_QP] = "fi_endpoint fi_enable",
	[RESOURCE_CQ] = "fi_cq_open",
	[RESOURCE_AH] = "fi_av_insert ibv_create_ah",
};

enum setup_resource setup_failure_resource(const struct setup_failure *failure)
{
	enum setup_resource resource = 0;

	while (resource < RESOURCE_OTHER && !text_list_has(calls[resource], " ", failure->what))
		resource++;
	return resource;
}

enum fault_cause setup_failure_cause(const struct setup_failure *failure)
{
	enum setup_resource resource = setup_failure_resource(failure);

	if (resource == RESOURCE_OTHER || (resource == RESOURCE_MR && failure->status == EFAULT))
		return CAUSE_APPLICATION;
	return CAUSE_ENVIRONMENT;
}

bool setup_failure_stops_work(const struct setup_failure *failure)
{
	return !strncmp(failure->what, "fi_", 3) &&
	       !text_list_has("fi_close fi_av_remove", " ", failure->what);
}
