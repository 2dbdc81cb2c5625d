/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What all wrapped libfabric objects have in common. The plug-in has a struct for each, whose
 * member `fid_ops` is the ops table that the object's fid points to.
 */

#ifndef EFA_TP_FABRIC_FID_H
#define EFA_TP_FABRIC_FID_H

#include <rdma/fabric.h>

#include "fabric/ops_table.h"

/* Returns the plug-in's `struct type` for a fid that is known to be wrapped. */
#define efa_tp_from_fid(fid, type) efa_tp_container_of((fid)->ops, struct type, fid_ops.copy)

/* Calls the provider's close(). A failure of the application's own call emits efa:setup_failed. */
int efa_tp_fid_close(struct efa_tp_ops_table *fid_ops, struct fid *fid);

#endif /* EFA_TP_FABRIC_FID_H */
