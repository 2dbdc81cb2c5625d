/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of fi_ops_rma. Each describes its call, and fabric/op.h does the rest. */

#include "fabric/rma.h"

#include "fabric/iov.h"
#include "fabric/op.h"

static ssize_t rma_read(struct fid_ep *ep, void *buf, size_t len, void *desc, fi_addr_t peer,
			uint64_t addr, uint64_t key, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_READ, .len = len,
							     .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, rma, read, ep, buf, len, desc, peer, addr, key, context);
}

static ssize_t rma_readv(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			 fi_addr_t peer, uint64_t addr, uint64_t key, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_READ, .len = efa_tp_iov_len(iov, count),
				     .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, rma, readv, ep, iov, desc, count, peer, addr, key, context);
}

static ssize_t rma_readmsg(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_READ, .len = efa_tp_iov_len(msg->msg_iov, msg->iov_count),
		EFA_TP_FIRST_RMA_IOV(msg));

	return EFA_TP_TRANSFER(request, rma, readmsg, ep, msg, flags);
}

static ssize_t rma_write(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t peer,
			 uint64_t addr, uint64_t key, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_WRITE,
							     .len = len, .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, rma, write, ep, buf, len, desc, peer, addr, key, context);
}

static ssize_t rma_writev(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			  fi_addr_t peer, uint64_t addr, uint64_t key, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_WRITE, .len = efa_tp_iov_len(iov, count),
				     .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, rma, writev, ep, iov, desc, count, peer, addr, key,
			       context);
}

static ssize_t rma_writemsg(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_WRITE, .len = efa_tp_iov_len(msg->msg_iov, msg->iov_count),
		EFA_TP_FIRST_RMA_IOV(msg), .data = msg->data);

	return EFA_TP_TRANSFER(request, rma, writemsg, ep, msg, flags);
}

static ssize_t rma_inject(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t peer,
			  uint64_t addr, uint64_t key)
{
	struct efa_tp_request request =
		EFA_TP_INJECT_REQUEST(peer, EFA_TP_WRITE, .len = len, .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, rma, inject, ep, buf, len, peer, addr, key);
}

static ssize_t rma_writedata(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			     uint64_t data, fi_addr_t peer, uint64_t addr, uint64_t key,
			     void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_WRITE, .len = len, .addr = addr,
				     .key = key, .data = data, .flags = EFA_TP_DATA);

	return EFA_TP_TRANSFER(request, rma, writedata, ep, buf, len, desc, data, peer, addr, key,
			       context);
}

static ssize_t rma_injectdata(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
			      fi_addr_t peer, uint64_t addr, uint64_t key)
{
	struct efa_tp_request request =
		EFA_TP_INJECT_REQUEST(peer, EFA_TP_WRITE, .len = len, .addr = addr, .key = key,
				      .data = data, .flags = EFA_TP_DATA);

	return EFA_TP_TRANSFER(request, rma, injectdata, ep, buf, len, data, peer, addr, key);
}

const struct fi_ops_rma efa_tp_rma_ops = {
	.size = sizeof(struct fi_ops_rma),
	.read = rma_read,
	.readv = rma_readv,
	.readmsg = rma_readmsg,
	.write = rma_write,
	.writev = rma_writev,
	.writemsg = rma_writemsg,
	.inject = rma_inject,
	.writedata = rma_writedata,
	.injectdata = rma_injectdata,
};
