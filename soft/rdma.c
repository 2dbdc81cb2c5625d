/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDMA reads and writes. As with a NIC, the peer's CPU takes no part. */

#include "route.h"

static enum soft_status forbidden(const struct soft_route *route)
{
	static bool told;

	if (!told)
		soft_complain(
			"RDMA failed, because this process may not %s: set EFA_SOFT_RDMA=none",
			route->pid ? "access its peer's memory" : "see its peer's pid");
	told = true;
	return SOFT_UNSUPPORTED;
}

enum soft_status soft_rdma(const struct soft_route *route, const struct soft_request *request,
			   const struct iovec *local, int count)
{
	bool read = request->verb == SOFT_READ;
	struct iovec remote = { .iov_len = request->len };
	ssize_t moved;

	if (!request->len)
		return SOFT_OK;
	remote.iov_base =
		(void *)soft_home_translate(route->home, request->rkey, route->mailbox->pd,
					    read ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE,
					    request->remote_addr, request->len);
	if (!remote.iov_base)
		return SOFT_REMOTE_BAD_ADDRESS;
	if (route->pid <= 0)
		return forbidden(route);

	moved = read ? process_vm_readv(route->pid, local, count, &remote, 1, 0) :
		       process_vm_writev(route->pid, local, count, &remote, 1, 0);
	if (moved == (ssize_t)request->len)
		return SOFT_OK;
	if (moved >= 0 || errno == EFAULT)
		return SOFT_REMOTE_BAD_ADDRESS;
	return errno == ESRCH ? SOFT_REMOTE_BAD_QPN : forbidden(route);
}
