/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The part of fi_close() that all wrapped objects share. */

#include "fabric/fid.h"

#include "core/call.h"
#include "core/setup_error.h"

int efa_tp_fid_close(struct efa_tp_ops_table *fid_ops, struct fid *fid)
{
	bool outermost;
	int ret = efa_tp_call_provider(outermost, efa_tp_real_ops(*fid_ops, fi_ops)->close(fid));

	if (outermost && ret)
		efa_tp_setup_failed("fi_close", -ret, EFA_TP_NONE64);
	return ret;
}
