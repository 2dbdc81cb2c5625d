/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The tap's records of verbs objects. libefa chooses function pointers for each
 * object, and leaves NULL those that were not asked for, so each record keeps its own.
 */

#ifndef EFA_TP_VERBS_TYPES_H
#define EFA_TP_VERBS_TYPES_H

#include <infiniband/efadv.h>
#include <infiniband/verbs.h>

#include "core/map.h"
#include "core/statedump.h"
#include "verbs/pkt_event.h"
#include "verbs/wr_ring.h"

/*
 * What the provider's imports pointed to; NULL for one that its release lacks. Atomic, since
 * other threads may be in libfabric when these are set.
 */
struct efa_tp_real_verbs {
	int (*_Atomic modify_qp)(struct ibv_qp *, struct ibv_qp_attr *, int);
	int (*_Atomic destroy_qp)(struct ibv_qp *);
	struct ibv_qp_ex *(*_Atomic qp_to_qp_ex)(struct ibv_qp *);
	int (*_Atomic query_qp_wqs)(struct ibv_qp *, void *, void *, uint32_t);
	int (*_Atomic destroy_cq)(struct ibv_cq *);
	struct efadv_cq *(*_Atomic cq_from_ibv_cq_ex)(struct ibv_cq_ex *);
	struct ibv_ah *(*_Atomic create_ah)(struct ibv_pd *, struct ibv_ah_attr *);
	int (*_Atomic destroy_ah)(struct ibv_ah *);
	int (*_Atomic query_ah)(struct ibv_ah *, struct efadv_ah_attr *, uint32_t);
	int (*_Atomic close_device)(struct ibv_context *);
	int (*_Atomic query_gid)(struct ibv_context *, uint8_t, int, union ibv_gid *);
	struct ibv_mr *(*_Atomic reg_mr)(struct ibv_pd *, void *, size_t, int);
	struct ibv_mr *(*_Atomic reg_mr_iova2)(struct ibv_pd *, void *, size_t, uint64_t,
					       unsigned int);
	struct ibv_mr *(*_Atomic reg_dmabuf_mr)(struct ibv_pd *, uint64_t, size_t, uint64_t, int,
						int);
};

extern struct efa_tp_real_verbs efa_tp_real_verbs;

/* Reads one of them. gcc makes a plain load of an atomic pointer that is called. */
#define efa_tp_real_verb(function) atomic_load(&efa_tp_real_verbs.function)

/* From the address of each verbs object to our record of it. */
extern struct efa_tp_map efa_tp_object_map;

static inline void *efa_tp_object_find(const void *verbs_object)
{
	return efa_tp_map_get(&efa_tp_object_map, (uintptr_t)verbs_object);
}

struct efa_tp_nic {
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_nic_info info;
	int (*post_send)(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **);
	int (*post_recv)(struct ibv_qp *, struct ibv_recv_wr *, struct ibv_recv_wr **);
	char name[IBV_SYSFS_NAME_MAX], sysfs[IBV_SYSFS_PATH_MAX], gid[46];
};

/* What the completion of a post cannot tell: on a send queue only wr_id and status are valid. */
struct efa_tp_send_info {
	_Alignas(8) uint32_t wr;
	uint32_t msg_id, send_id, recv_id;
	uint16_t ah, peer_qpn;
	uint8_t kind, type;
};

/* A NIC's deepest send queue. */
#define EFA_TP_MAX_BATCH 8192

struct efa_tp_qp {
	struct efa_tp_pool pool;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_fid_state *ep_state;
	struct efa_tp_nic *nic;
	uint64_t time;
	uint32_t qkey;
	uint16_t qpn;
	bool rdm_protocol, datagram;

	/* Values of struct efa_tp_send_info, and of receive buffers' addresses. */
	struct efa_tp_ring *send_ring, *recv_ring;

	/* The posts that the NIC has not been given yet. The provider's lock guards them. */
	bool recording;
	uint32_t batch_size;
	struct efa_tp_pkt_event *batch;

	/* The queue pair if it has the ibv_wr_*() calls, and a copy of their pointers. */
	struct ibv_qp_ex *qpx, real;
};

/* A completion names its queue pair by number, and numbers are per NIC. */
extern struct efa_tp_map efa_tp_qpn_map;

static inline uint64_t efa_tp_qpn_key(const struct ibv_context *context, uint16_t qpn)
{
	return (uintptr_t)context << 16 | qpn;
}

/* Starts the record of a post or a completion, with all that is not known marked so. */
static inline void efa_tp_pkt_event_init(struct efa_tp_pkt_event *event, const struct efa_tp_qp *qp,
					 enum efa_tp_pkt_event_type type, uint64_t wr_id)
{
	struct efa_tp_packet *pkt = &event->pkt;

	event->ep_state = qp->ep_state;
	event->wr_id = wr_id;
	event->context = 0;
	event->type = type;
	event->has_source = false;
	pkt->card = qp->nic->info.card;
	pkt->qpn = qp->qpn;
	pkt->ah = pkt->peer_qpn = EFA_TP_NONE16;
	pkt->msg_id = pkt->send_id = pkt->recv_id = EFA_TP_NONE32;
	pkt->op = pkt->wr = pkt->len = pkt->data = 0;
	pkt->kind = pkt->type = pkt->has_data = pkt->status = 0;
	pkt->tag = 0;
}

/* card.c. Returns NULL for lack of memory. */
struct efa_tp_nic *efa_tp_nic_get(struct ibv_context *context);
int efa_tp_close_device(struct ibv_context *context);

/* handle.c */
struct ibv_ah *efa_tp_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int efa_tp_destroy_ah(struct ibv_ah *ah);
uint16_t efa_tp_ahn_of(const struct ibv_ah *ah);

/* pin.c */
struct ibv_mr *efa_tp_reg_mr(struct ibv_pd *pd, void *addr, size_t len, int access);
struct ibv_mr *efa_tp_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t len, uint64_t iova,
				   unsigned int access);
struct ibv_mr *efa_tp_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t len, uint64_t iova,
				    int fd, int access);

/* qp.c */
int efa_tp_modify_qp(struct ibv_qp *ibv_qp, struct ibv_qp_attr *attr, int mask);
int efa_tp_destroy_qp(struct ibv_qp *ibv_qp);
int efa_tp_query_qp_wqs(struct ibv_qp *ibv_qp, void *sq, void *rq, uint32_t len);

/* post.c */
void efa_tp_wr_ops_wrap(struct efa_tp_qp *qp);
void efa_tp_wr_ops_unwrap(const struct efa_tp_qp *qp);
int efa_tp_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);

/* buffer.c */
int efa_tp_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);

/* poll.c. Wrapping fails for lack of memory. */
bool efa_tp_verbs_cq_wrap(struct ibv_cq *ibv_cq);
int efa_tp_destroy_cq(struct ibv_cq *ibv_cq);

#endif /* EFA_TP_VERBS_TYPES_H */
