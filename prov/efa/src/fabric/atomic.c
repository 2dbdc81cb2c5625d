/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wrappers of fi_ops_atomic. The length of a fetching atomic is that of its result, since
 * FI_ATOMIC_READ has no source buffer.
 */

#include "fabric/atomic.h"

#include "fabric/op.h"

/* The values of the field `fetch` of efa:op_atomic. */
enum efa_tp_fetch {
	NO_FETCH,
	FETCH,
	COMPARE,
};

#define ATOMIC(count, datatype_, op, fetch_)                                                \
	.len = size_in_bytes(count, datatype_), .datatype = (datatype_), .atomic_op = (op), \
	.fetch = (fetch_)

static uint64_t size_in_bytes(size_t count, enum fi_datatype datatype)
{
	/* Indexed by enum fi_datatype, up to the 8-bit floats of libfabric 2. */
	static const uint8_t sizes[] = {
		1,  1,	2, 2, 4, 4, 8, 8, 4, 8, 8, 16, sizeof(long double), 2 * sizeof(long double),
		16, 16, 2, 2, 1, 1
	};

	return datatype < efa_tp_array_size(sizes) ? count * sizes[datatype] : EFA_TP_NONE64;
}

static size_t count_elements(const struct fi_ioc *iov, size_t count)
{
	size_t total = 0;

	for (size_t i = 0; iov && i < count; i++)
		total += iov[i].count;
	return total;
}

static ssize_t atomic_write(struct fid_ep *ep, const void *buf, size_t count, void *desc,
			    fi_addr_t peer, uint64_t addr, uint64_t key, enum fi_datatype datatype,
			    enum fi_op op, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_ATOMIC,
							     ATOMIC(count, datatype, op, NO_FETCH),
							     .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, atomic, write, ep, buf, count, desc, peer, addr, key,
			       datatype, op, context);
}

static ssize_t atomic_writev(struct fid_ep *ep, const struct fi_ioc *iov, void **desc, size_t count,
			     fi_addr_t peer, uint64_t addr, uint64_t key, enum fi_datatype datatype,
			     enum fi_op op, void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_ATOMIC,
				     ATOMIC(count_elements(iov, count), datatype, op, NO_FETCH),
				     .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, atomic, writev, ep, iov, desc, count, peer, addr, key,
			       datatype, op, context);
}

static ssize_t atomic_writemsg(struct fid_ep *ep, const struct fi_msg_atomic *msg, uint64_t flags)
{
	struct efa_tp_request request =
		EFA_TP_MSG_REQUEST(msg, flags, EFA_TP_ATOMIC,
				   ATOMIC(count_elements(msg->msg_iov, msg->iov_count),
					  msg->datatype, msg->op, NO_FETCH),
				   EFA_TP_FIRST_RMA_IOV(msg), .data = msg->data);

	return EFA_TP_TRANSFER(request, atomic, writemsg, ep, msg, flags);
}

static ssize_t atomic_inject(struct fid_ep *ep, const void *buf, size_t count, fi_addr_t peer,
			     uint64_t addr, uint64_t key, enum fi_datatype datatype, enum fi_op op)
{
	struct efa_tp_request request =
		EFA_TP_INJECT_REQUEST(peer, EFA_TP_ATOMIC, ATOMIC(count, datatype, op, NO_FETCH),
				      .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, atomic, inject, ep, buf, count, peer, addr, key, datatype,
			       op);
}

static ssize_t atomic_readwrite(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				void *result, void *result_desc, fi_addr_t peer, uint64_t addr,
				uint64_t key, enum fi_datatype datatype, enum fi_op op,
				void *context)
{
	struct efa_tp_request request =
		EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_ATOMIC,
				     ATOMIC(count, datatype, op, FETCH), .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, atomic, readwrite, ep, buf, count, desc, result,
			       result_desc, peer, addr, key, datatype, op, context);
}

static ssize_t atomic_readwritev(struct fid_ep *ep, const struct fi_ioc *iov, void **desc,
				 size_t count, struct fi_ioc *resultv, void **result_desc,
				 size_t result_count, fi_addr_t peer, uint64_t addr, uint64_t key,
				 enum fi_datatype datatype, enum fi_op op, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(
		peer, context, EFA_TP_ATOMIC,
		ATOMIC(count_elements(resultv, result_count), datatype, op, FETCH), .addr = addr,
		.key = key);

	return EFA_TP_TRANSFER(request, atomic, readwritev, ep, iov, desc, count, resultv,
			       result_desc, result_count, peer, addr, key, datatype, op, context);
}

static ssize_t atomic_readwritemsg(struct fid_ep *ep, const struct fi_msg_atomic *msg,
				   struct fi_ioc *resultv, void **result_desc, size_t result_count,
				   uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_ATOMIC,
		ATOMIC(count_elements(resultv, result_count), msg->datatype, msg->op, FETCH),
		EFA_TP_FIRST_RMA_IOV(msg), .data = msg->data);

	return EFA_TP_TRANSFER(request, atomic, readwritemsg, ep, msg, resultv, result_desc,
			       result_count, flags);
}

static ssize_t atomic_compwrite(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				const void *compare, void *compare_desc, void *result,
				void *result_desc, fi_addr_t peer, uint64_t addr, uint64_t key,
				enum fi_datatype datatype, enum fi_op op, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(peer, context, EFA_TP_ATOMIC,
							     ATOMIC(count, datatype, op, COMPARE),
							     .addr = addr, .key = key);

	return EFA_TP_TRANSFER(request, atomic, compwrite, ep, buf, count, desc, compare,
			       compare_desc, result, result_desc, peer, addr, key, datatype, op,
			       context);
}

static ssize_t atomic_compwritev(struct fid_ep *ep, const struct fi_ioc *iov, void **desc,
				 size_t count, const struct fi_ioc *comparev, void **compare_desc,
				 size_t compare_count, struct fi_ioc *resultv, void **result_desc,
				 size_t result_count, fi_addr_t peer, uint64_t addr, uint64_t key,
				 enum fi_datatype datatype, enum fi_op op, void *context)
{
	struct efa_tp_request request = EFA_TP_PLAIN_REQUEST(
		peer, context, EFA_TP_ATOMIC,
		ATOMIC(count_elements(resultv, result_count), datatype, op, COMPARE), .addr = addr,
		.key = key);

	return EFA_TP_TRANSFER(request, atomic, compwritev, ep, iov, desc, count, comparev,
			       compare_desc, compare_count, resultv, result_desc, result_count,
			       peer, addr, key, datatype, op, context);
}

static ssize_t atomic_compwritemsg(struct fid_ep *ep, const struct fi_msg_atomic *msg,
				   const struct fi_ioc *comparev, void **compare_desc,
				   size_t compare_count, struct fi_ioc *resultv, void **result_desc,
				   size_t result_count, uint64_t flags)
{
	struct efa_tp_request request = EFA_TP_MSG_REQUEST(
		msg, flags, EFA_TP_ATOMIC,
		ATOMIC(count_elements(resultv, result_count), msg->datatype, msg->op, COMPARE),
		EFA_TP_FIRST_RMA_IOV(msg), .data = msg->data);

	return EFA_TP_TRANSFER(request, atomic, compwritemsg, ep, msg, comparev, compare_desc,
			       compare_count, resultv, result_desc, result_count, flags);
}

const struct fi_ops_atomic efa_tp_atomic_ops = {
	.size = sizeof(struct fi_ops_atomic),
	.write = atomic_write,
	.writev = atomic_writev,
	.writemsg = atomic_writemsg,
	.inject = atomic_inject,
	.readwrite = atomic_readwrite,
	.readwritev = atomic_readwritev,
	.readwritemsg = atomic_readwritemsg,
	.compwrite = atomic_compwrite,
	.compwritev = atomic_compwritev,
	.compwritemsg = atomic_compwritemsg,
};
