/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* aws-ofi-nccl, NCCL's network plug-in for libfabric. Each of its two protocols is a runtime. */

#ifndef RUNTIME_AWS_OFI_NCCL_H
#define RUNTIME_AWS_OFI_NCCL_H

#include "model/runtime/runtime.h"

extern const struct runtime nccl_rdma_runtime, nccl_sendrecv_runtime;

#endif /* RUNTIME_AWS_OFI_NCCL_H */
