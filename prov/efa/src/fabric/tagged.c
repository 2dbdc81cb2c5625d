/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of fi_ops_tagged. Each describes its call, and fabric/op.h does the rest. */

#include "fabric/tagged.h"

#include "fabric/iov.h"
#include "fabric/op.h"

#define TAG(tag_) .flags = EFA_TP_TAGGED, .tag = (tag_)
#define TAG_AND_DATA(tag_, data_) \
	.flags = EFA_TP_TAGGED | EFA_TP_DATA, .tag = (tag_), .data = (data_)

/* A peek or a discard has no buffer, and may leave msg_iov unset. */
static uint64_t buffer_len(const struct fi_msg_tagged *msg, uint64_t flags)
{
	return flags & (FI_PEEK | FI_DISCARD) ? 0 : efa_tp_iov_len(msg->msg_iov, msg->iov_count);
}

static ssize_t tagged_recv(struct fid_ep *ep, void *buf, size_t len, void *desc, fi_addr_t peer,
			   uint64_t tag, uint64_t ignore, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_RECV, .len = len,
							     TAG(tag), .ignore = ignore);

	return EFA_TP_TRANSFER(request, tagged, recv, ep, buf, len, desc, peer, tag, ignore,
			       context);
}

static ssize_t tagged_recvv(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			    fi_addr_t peer, uint64_t tag, uint64_t ignore, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_RECV, .len = efa_tp_iov_len(iov, count),
				     TAG(tag), .ignore = ignore);

	return EFA_TP_TRANSFER(request, tagged, recvv, ep, iov, desc, count, peer, tag, ignore,
			       context);
}

static ssize_t tagged_recvmsg(struct fid_ep *ep, const struct fi_msg_tagged *msg, uint64_t flags)
{
	struct efa_tp_request request =
		EFA_TP_MSG_REQUEST(msg, flags, EFA_TP_RECV, .len = buffer_len(msg, flags),
				   TAG(msg->tag), .ignore = msg->ignore);

	return EFA_TP_TRANSFER(request, tagged, recvmsg, ep, msg, flags);
}

static ssize_t tagged_send(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			   fi_addr_t peer, uint64_t tag, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_SEND, .len = len, TAG(tag));

	return EFA_TP_TRANSFER(request, tagged, send, ep, buf, len, desc, peer, tag, context);
}

static ssize_t tagged_sendv(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			    fi_addr_t peer, uint64_t tag, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(
		peer, context, EFA_TP_SEND, .len = efa_tp_iov_len(iov, count), TAG(tag));

	return EFA_TP_TRANSFER(request, tagged, sendv, ep, iov, desc, count, peer, tag, context);
}

static ssize_t tagged_sendmsg(struct fid_ep *ep, const struct fi_msg_tagged *msg, uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_SEND, .len = efa_tp_iov_len(msg->msg_iov, msg->iov_count),
		TAG(msg->tag), .data = msg->data);

	return EFA_TP_TRANSFER(request, tagged, sendmsg, ep, msg, flags);
}

static ssize_t tagged_inject(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t peer,
			     uint64_t tag)
{
	struct efa_tp_request request =
		EFA_TP_INJECT_REQUEST(peer, EFA_TP_SEND, .len = len, TAG(tag));

	return EFA_TP_TRANSFER(request, tagged, inject, ep, buf, len, peer, tag);
}

static ssize_t tagged_senddata(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			       uint64_t data, fi_addr_t peer, uint64_t tag, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_SEND, .len = len,
							     TAG_AND_DATA(tag, data));

	return EFA_TP_TRANSFER(request, tagged, senddata, ep, buf, len, desc, data, peer, tag,
			       context);
}

static ssize_t tagged_injectdata(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
				 fi_addr_t peer, uint64_t tag)
{
	struct efa_tp_request request =
		EFA_TP_INJECT_REQUEST(peer, EFA_TP_SEND, .len = len, TAG_AND_DATA(tag, data));

	return EFA_TP_TRANSFER(request, tagged, injectdata, ep, buf, len, data, peer, tag);
}

const struct fi_ops_tagged efa_tp_tagged_ops = {
	.size = sizeof(struct fi_ops_tagged),
	.recv = tagged_recv,
	.recvv = tagged_recvv,
	.recvmsg = tagged_recvmsg,
	.send = tagged_send,
	.sendv = tagged_sendv,
	.sendmsg = tagged_sendmsg,
	.inject = tagged_inject,
	.senddata = tagged_senddata,
	.injectdata = tagged_injectdata,
};
