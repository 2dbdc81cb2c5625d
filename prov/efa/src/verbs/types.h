/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The plug-in's structs for NICs, address handles and QPs, which several files of verbs/ use.
 *
 * libefa chooses function pointers for each object separately, and leaves NULL those that were not
 * asked for. So each struct saves the real pointers of its own object.
 */

#ifndef EFA_TP_VERBS_TYPES_H
#define EFA_TP_VERBS_TYPES_H

#include <netinet/in.h>

#include <infiniband/verbs.h>

#include "core/fid_state.h"
#include "core/statedump.h"
#include "verbs/wr_ring.h"

/* The AH number in a completion whose sender has no address handle on this NIC. */
#define EFA_TP_UNKNOWN_AHN 0xffff

/* One for each ibv_context. */
struct efa_tp_nic {
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_nic_info info;
	/* The real functions of ibv_context.ops. */
	int (*post_send)(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **);
	int (*post_recv)(struct ibv_qp *, struct ibv_recv_wr *, struct ibv_recv_wr **);
	/* The strings that `info` points to. */
	char name[IBV_SYSFS_NAME_MAX], sysfs[IBV_SYSFS_PATH_MAX], gid[INET6_ADDRSTRLEN];
};

struct efa_tp_ah {
	struct efa_tp_statedump_entry statedump;
	const struct efa_tp_nic *nic;
	/* When the address handle was created. */
	uint64_t time;
	/* The NIC's number for the address handle, from efadv_query_ah(). */
	uint16_t ahn;
	/* The peer's GID, as text. */
	char gid[INET6_ADDRSTRLEN];
};

/*
 * The fields of a posted send WR that the event of its completion needs. They must be saved, since
 * a send's completion has no valid length, peer or header.
 */
struct efa_tp_send_info {
	_Alignas(8) uint32_t wr;
	uint32_t msg_id, send_id, recv_id;
	uint16_t ah, peer_qpn;
	uint8_t kind, type;
};

/* The most WRs that are traced of one batch: the depth of a NIC's largest send queue. */
#define EFA_TP_MAX_BATCH 8192

struct efa_tp_qp {
	struct efa_tp_pool pool;
	struct efa_tp_statedump_entry statedump;
	/* The endpoint that owns the QP. */
	struct efa_tp_fid_state *ep_state;
	struct efa_tp_nic *nic;
	/* When the QP was wrapped. */
	uint64_t time;
	uint32_t qkey;
	uint16_t qpn;
	/* The QP carries EFA's RDM protocol, so its packets have headers. */
	bool rdm_protocol;
	/* The QP's type is UD, and not SRD. */
	bool datagram;

	/* A struct efa_tp_send_info for each outstanding send WR that was traced. */
	struct efa_tp_ring *send_ring;
	/* The buffer's address, as a uint64_t, for each outstanding receive WR of an RDM packet. */
	struct efa_tp_ring *recv_ring;

	/*
	 * The current batch: send WRs that the NIC has not been given yet. The provider's own lock
	 * protects these three. `recording` is false if no event needed the batch when it began.
	 */
	bool recording;
	/* The number of WRs in the batch. It can exceed EFA_TP_MAX_BATCH, the size of `batch`. */
	uint32_t batch_size;
	struct efa_tp_pkt_event *batch;

	/* NULL unless direct/ follows the QP's completions. */
	struct efa_tp_direct_qp *direct;

	/* The QP's extended interface, or NULL if it has no ibv_wr_*() calls. */
	struct ibv_qp_ex *qpx;
	/* The real function pointers of `qpx`. */
	struct ibv_qp_ex real;
};

#endif /* EFA_TP_VERBS_TYPES_H */
