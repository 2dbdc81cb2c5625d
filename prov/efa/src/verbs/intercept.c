/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The list of the provider's imports that are redirected. */

#include "verbs/intercept.h"

#include "core/imports.h"
#include "core/setup_error.h"
#include "verbs/ah.h"
#include "verbs/cq.h"
#include "verbs/mr.h"
#include "verbs/nic.h"
#include "verbs/qp.h"
#include "verbs/real.h"

/*
 * Another thread may be in libfabric already. So each import comes before those whose replacements
 * rely on it.
 */
static const struct efa_tp_import imports[] = {
	{ "ibv_qp_to_qp_ex", &efa_tp_real_verbs.qp_to_qp_ex, NULL },
	{ "ibv_query_gid", &efa_tp_real_verbs.query_gid, NULL },
	{ "efadv_query_ah", &efa_tp_real_verbs.query_ah, NULL },
	{ "efadv_cq_from_ibv_cq_ex", &efa_tp_real_verbs.cq_from_ibv_cq_ex, NULL },
	{ "ibv_close_device", &efa_tp_real_verbs.close_device, efa_tp_close_device },
	{ "ibv_destroy_qp", &efa_tp_real_verbs.destroy_qp, efa_tp_destroy_qp },
	{ "ibv_destroy_cq", &efa_tp_real_verbs.destroy_cq, efa_tp_destroy_cq },
	{ "ibv_destroy_ah", &efa_tp_real_verbs.destroy_ah, efa_tp_destroy_ah },
	{ "ibv_create_ah", &efa_tp_real_verbs.create_ah, efa_tp_create_ah },
	{ "ibv_modify_qp", &efa_tp_real_verbs.modify_qp, efa_tp_modify_qp },
	{ "efadv_query_qp_wqs", &efa_tp_real_verbs.query_qp_wqs, efa_tp_query_qp_wqs },
	{ "ibv_reg_mr", &efa_tp_real_verbs.reg_mr, efa_tp_reg_mr },
	{ "ibv_reg_mr_iova2", &efa_tp_real_verbs.reg_mr_iova2, efa_tp_reg_mr_iova2 },
	{ "ibv_reg_dmabuf_mr", &efa_tp_real_verbs.reg_dmabuf_mr, efa_tp_reg_dmabuf_mr },
};

void efa_tp_verbs_intercept(const void *code)
{
	int err = efa_tp_imports_redirect(code, imports, efa_tp_array_size(imports));

	if (err || !efa_tp_real_verb(modify_qp))
		efa_tp_setup_untraced(
			"packets: libfabric's imports from libibverbs cannot be redirected", err);
}
