/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of fi_ops_msg. Each describes its call, and fabric/op.h does the rest. */

#include "fabric/msg.h"

#include "fabric/iov.h"
#include "fabric/op.h"

static ssize_t msg_recv(struct fid_ep *ep, void *buf, size_t len, void *desc, fi_addr_t peer,
			void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_RECV, .len = len);

	return EFA_TP_TRANSFER(request, msg, recv, ep, buf, len, desc, peer, context);
}

static ssize_t msg_recvv(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			 fi_addr_t peer, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_RECV, .len = efa_tp_iov_len(iov, count));

	return EFA_TP_TRANSFER(request, msg, recvv, ep, iov, desc, count, peer, context);
}

static ssize_t msg_recvmsg(struct fid_ep *ep, const struct fi_msg *msg, uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_RECV, .len = efa_tp_iov_len(msg->msg_iov, msg->iov_count));

	return EFA_TP_TRANSFER(request, msg, recvmsg, ep, msg, flags);
}

static ssize_t msg_send(struct fid_ep *ep, const void *buf, size_t len, void *desc, fi_addr_t peer,
			void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_SEND, .len = len);

	return EFA_TP_TRANSFER(request, msg, send, ep, buf, len, desc, peer, context);
}

static ssize_t msg_sendv(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			 fi_addr_t peer, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_SEND, .len = efa_tp_iov_len(iov, count));

	return EFA_TP_TRANSFER(request, msg, sendv, ep, iov, desc, count, peer, context);
}

static ssize_t msg_sendmsg(struct fid_ep *ep, const struct fi_msg *msg, uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_SEND, .len = efa_tp_iov_len(msg->msg_iov, msg->iov_count),
		.data = msg->data);

	return EFA_TP_TRANSFER(request, msg, sendmsg, ep, msg, flags);
}

static ssize_t msg_inject(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t peer)
{
	struct efa_tp_request request = EFA_TP_INJECT_REQUEST(peer, EFA_TP_SEND, .len = len);

	return EFA_TP_TRANSFER(request, msg, inject, ep, buf, len, peer);
}

static ssize_t msg_senddata(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			    uint64_t data, fi_addr_t peer, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_SEND, .len = len,
							     .data = data, .flags = EFA_TP_DATA);

	return EFA_TP_TRANSFER(request, msg, senddata, ep, buf, len, desc, data, peer, context);
}

static ssize_t msg_injectdata(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
			      fi_addr_t peer)
{
	struct efa_tp_request request = EFA_TP_INJECT_REQUEST(peer, EFA_TP_SEND, .len = len,
							      .data = data, .flags = EFA_TP_DATA);

	return EFA_TP_TRANSFER(request, msg, injectdata, ep, buf, len, data, peer);
}

const struct fi_ops_msg efa_tp_msg_ops = {
	.size = sizeof(struct fi_ops_msg),
	.recv = msg_recv,
	.recvv = msg_recvv,
	.recvmsg = msg_recvmsg,
	.send = msg_send,
	.sendv = msg_sendv,
	.sendmsg = msg_sendmsg,
	.inject = msg_inject,
	.senddata = msg_senddata,
	.injectdata = msg_injectdata,
};
