/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Lists, opens and queries the software device's NICs. Start reading soft/ here.
 *
 * libefa_soft.so is preloaded in place of libibverbs and libefa. Each QP has an RX ring in
 * /dev/shm, which its senders write to. The path of a send:
 *
 * post.c	validates the WR
 * transmit.c	delays, retries and completes the WR, with the faults of faults.c
 * peer.c	finds the destination's RX ring (rx_ring.c), and writes the packet to it
 * receive.c	in the receiver, copies the packet to a posted buffer, and completes that WR
 *
 * rdma.c copies reads and writes directly between the processes. poll.c makes progress while the
 * application polls, and the thread of progress.c does otherwise. One lock, in process.h, protects
 * all of a process's state. direct.h describes data path direct, which replaces post.c and poll.c.
 */

#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "address.h"
#include "cq.h"
#include "efadv.h"
#include "poll.h"
#include "post.h"
#include "process.h"
#include "qp.h"
#include "receive.h"
#include "settings.h"
#include "sysfs.h"
#include "types.h"
#include "warn.h"

#undef ibv_query_port

#define AMAZON_VENDOR_ID 0x1d0f
/* libfabric uses device RDMA by default from this PCI part ID on. */
#define PART_WITH_RDMA 0xefa2
#define PART_WITHOUT_RDMA 0xefa0
/* libfabric never uses data path direct on part 0xefa0. */
#define PART_DIRECT_WITHOUT_RDMA 0xefa1

/* libfabric offers blocking waits only if there is more than one completion vector. */
#define COMP_VECTORS 2

static struct soft_nic *nics;

/*
 * Under the lock. The library does nothing before this, and so is inert in programs without verbs.
 */
static int init_nics(void)
{
	int error;

	if (!soft_settings_read())
		return EINVAL;
	error = soft_process_init();
	if (error)
		return error;
	error = soft_sysfs_create();
	if (error) {
		soft_warn("cannot create its sysfs in /dev/shm: %s", strerror(error));
		return error;
	}
	nics = calloc(soft_settings.nic_count, sizeof(*nics));
	for (unsigned int i = 0; nics && i < soft_settings.nic_count; i++) {
		struct ibv_device *device = &nics[i].device;

		nics[i].index = i;
		nics[i].faults = &soft_settings.faults[i];
		device->node_type = IBV_NODE_UNSPECIFIED;
		device->transport_type = IBV_TRANSPORT_UNSPECIFIED;
		snprintf(device->name, sizeof(device->name), SOFT_NIC_NAME, i);
		snprintf(device->ibdev_path, sizeof(device->ibdev_path), "%s",
			 soft_sysfs_nic_path(i).text);
	}
	return nics ? 0 : ENOMEM;
}

SOFT_EXPORT struct ibv_device **ibv_get_device_list(int *count)
{
	static bool tried;
	static int error;
	struct ibv_device **list;

	if (count)
		*count = 0;
	soft_lock();
	if (!tried)
		error = init_nics();
	tried = true;
	soft_unlock();
	if (error)
		return soft_fail(error);

	list = calloc(soft_settings.nic_count + 1, sizeof(struct ibv_device *));
	for (unsigned int i = 0; list && i < soft_settings.nic_count; i++)
		list[i] = &nics[i].device;
	if (list && count)
		*count = soft_settings.nic_count;
	return list;
}

SOFT_EXPORT void ibv_free_device_list(struct ibv_device **list)
{
	free(list);
}

SOFT_EXPORT const char *ibv_get_device_name(struct ibv_device *device)
{
	return device->name;
}

SOFT_EXPORT int ibv_get_device_index(struct ibv_device *device)
{
	return soft_container_of(device, struct soft_nic, device)->index;
}

SOFT_EXPORT __be64 ibv_get_device_guid(struct ibv_device *device)
{
	return htobe64(
		soft_own_address(soft_container_of(device, struct soft_nic, device)->index, 0)
			.interface_id);
}

static uint32_t part_id(void)
{
	if (soft_settings.rdma_read)
		return PART_WITH_RDMA;
	return soft_settings.direct ? PART_DIRECT_WITHOUT_RDMA : PART_WITHOUT_RDMA;
}

SOFT_EXPORT int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	const struct soft_faults *faults = soft_nic(context)->faults;

	*attr = (struct ibv_device_attr){
		.fw_ver = "software",
		.max_mr_size = SIZE_MAX / 2,
		.page_size_cap = getpagesize(),
		.vendor_id = AMAZON_VENDOR_ID,
		.vendor_part_id = part_id(),
		.max_qp = faults->max_qp,
		.max_qp_wr = SOFT_MAX_SQ_WR,
		.max_sge = SOFT_MAX_SQ_SGE,
		.max_sge_rd = soft_settings.rdma_read,
		.max_cq = 2 * SOFT_MAX_QP,
		.max_cqe = SOFT_MAX_CQE,
		.max_mr = faults->max_mr,
		.max_pd = SOFT_MAX_QP,
		.max_ah = SOFT_UNKNOWN_AHN,
		.max_pkeys = 1,
		.phys_port_cnt = 1,
	};
	return 0;
}

SOFT_EXPORT int efadv_query_device(struct ibv_context *context, void *attr, uint32_t size)
{
	struct soft_dv_device_attr dv = {
		.max_sq_wr = SOFT_MAX_SQ_WR,
		.max_rq_wr = SOFT_MAX_RQ_WR,
		.max_sq_sge = SOFT_MAX_SQ_SGE,
		.max_rq_sge = SOFT_MAX_RQ_SGE,
		.inline_buf_size = SOFT_MAX_INLINE,
		.inline_buf_size_ex = SOFT_MAX_INLINE,
		.device_caps =
			SOFT_CAP_RNR_RETRY | SOFT_CAP_CQ_WITH_SGID |
			(soft_settings.rdma_read ? SOFT_CAP_RDMA_READ : 0) |
			(soft_settings.rdma_write ? SOFT_CAP_RDMA_WRITE | SOFT_CAP_UNSOLICITED : 0),
		.max_rdma_size = soft_settings.rdma_read ? SOFT_MAX_RDMA : 0,
	};

	(void)context;
	soft_copy_out(attr, size, &dv, sizeof(dv));
	return 0;
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr,
		      size_t size)
{
	/* The width and speed are those of a 100 Gb/s NIC. They do not affect the actual rate. */
	static const struct ibv_port_attr port_attr = {
		.state = IBV_PORT_ACTIVE,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = IBV_MTU_4096,
		.gid_tbl_len = 1,
		.max_msg_sz = SOFT_MAX_MESSAGE,
		.pkey_tbl_len = 1,
		.max_vl_num = 1,
		.active_width = 2,
		.active_speed = 32,
		.phys_state = 5,
	};

	(void)context;
	if (port != 1)
		return EINVAL;
	soft_copy_out(attr, size, &port_attr, sizeof(port_attr));
	return 0;
}

/* For programs that were built before struct ibv_port_attr grew. */
SOFT_EXPORT int ibv_query_port(struct ibv_context *context, uint8_t port,
			       struct _compat_ibv_port_attr *attr)
{
	return query_port(context, port, (struct ibv_port_attr *)attr,
			  offsetof(struct ibv_port_attr, port_cap_flags2));
}

static int check_port_and_index(uint8_t port, int index)
{
	if (port == 1 && !index)
		return 0;
	errno = EINVAL;
	return -1;
}

SOFT_EXPORT int ibv_query_gid(struct ibv_context *context, uint8_t port, int index,
			      union ibv_gid *gid)
{
	struct soft_address address = soft_own_address(soft_nic(context)->index, 0);

	*gid = soft_gid_of(&address);
	return check_port_and_index(port, index);
}

SOFT_EXPORT int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *pkey)
{
	(void)context;
	*pkey = 0xffff;
	return check_port_and_index(port, index);
}

/* For an entry that is left NULL here, the inline function in verbs.h fails with EOPNOTSUPP. */
SOFT_EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	struct verbs_context *verbs = malloc(sizeof(*verbs));

	if (!verbs)
		return NULL;
	*verbs = (struct verbs_context){
		.query_port = query_port,
		.create_cq_ex = soft_create_cq_ex,
		.create_qp_ex = soft_create_qp_ex,
		.sz = sizeof(*verbs),
		.context = { .device = device,
			     .ops = { .poll_cq = soft_poll_cq,
				      .req_notify_cq = soft_req_notify_cq,
				      .post_send = soft_post_send,
				      .post_recv = soft_post_recv },
			     .cmd_fd = -1,
			     .async_fd = eventfd(0, EFD_CLOEXEC),
			     .num_comp_vectors = COMP_VECTORS,
			     .abi_compat = __VERBS_ABI_IS_EXTENDED },
	};
	if (verbs->context.async_fd >= 0)
		return &verbs->context;
	free(verbs);
	return NULL;
}

SOFT_EXPORT int ibv_close_device(struct ibv_context *context)
{
	close(context->async_fd);
	free(verbs_get_ctx(context));
	return 0;
}

/* There are no asynchronous events: this waits forever, or fails if async_fd is non-blocking. */
SOFT_EXPORT int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	eventfd_t count;

	(void)event;
	eventfd_read(context->async_fd, &count);
	return -1;
}
