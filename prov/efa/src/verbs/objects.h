/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The tap's records of verbs objects. libefa chooses function pointers for each
 * object, and leaves NULL those that were not asked for, so each record keeps its own.
 */

#ifndef EFA_TP_OBJECTS_H
#define EFA_TP_OBJECTS_H

#include <infiniband/efadv.h>
#include <infiniband/verbs.h>

#include "core/map.h"
#include "core/setup.h"
#include "verbs/packet.h"
#include "verbs/ring.h"

/*
 * What the provider's imports pointed to; NULL for one that its release lacks. Atomic, since
 * other threads may be in libfabric when these are set.
 */
struct efa_tp_verbs {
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

extern struct efa_tp_verbs efa_tp_verbs;

/* Reads one of them. gcc makes a plain load of an atomic pointer that is called. */
#define efa_tp_verb(function) atomic_load(&efa_tp_verbs.function)

/* From the address of each verbs object to our record of it. */
extern struct efa_tp_map efa_tp_objects;

static inline void *efa_tp_object(const void *verbs_object)
{
	return efa_tp_map_get(&efa_tp_objects, (uintptr_t)verbs_object);
}

struct efa_tp_card {
	struct efa_tp_record record;
	struct efa_tp_card_info info;
	int (*post_send)(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **);
	int (*post_recv)(struct ibv_qp *, struct ibv_recv_wr *, struct ibv_recv_wr **);
	char name[IBV_SYSFS_NAME_MAX], sysfs[IBV_SYSFS_PATH_MAX], gid[46];
};

/* What the completion of a post cannot tell: on a send queue only wr_id and status are valid. */
struct efa_tp_sent {
	_Alignas(8) uint32_t wr;
	uint32_t msg_id, send_id, recv_id;
	uint16_t ah, peer_qpn;
	uint8_t kind, type;
};

/* A NIC's deepest send queue. */
#define EFA_TP_BATCH 8192

struct efa_tp_qp {
	struct efa_tp_pool pool;
	struct efa_tp_record record;
	struct efa_tp_ledger *ledger;
	struct efa_tp_card *card;
	uint64_t time;
	uint32_t qkey;
	uint16_t qpn;
	bool rdm_protocol, datagram;

	/* Values of struct efa_tp_sent, and of receive buffers' addresses. */
	struct efa_tp_ring *sent, *buffers;

	/* The posts that the NIC has not been given yet. The provider's lock guards them. */
	bool recording;
	uint32_t batch_size;
	struct efa_tp_work *batch;

	/* The queue pair if it has the ibv_wr_*() calls, and a copy of their pointers. */
	struct ibv_qp_ex *extended, real;
};

/* A completion names its queue pair by number, and numbers are per NIC. */
extern struct efa_tp_map efa_tp_qp_numbers;

static inline uint64_t efa_tp_qp_key(const struct ibv_context *context, uint16_t qpn)
{
	return (uintptr_t)context << 16 | qpn;
}

/* Starts the record of a post or a completion, with all that is not known marked so. */
static inline void efa_tp_work_init(struct efa_tp_work *work, const struct efa_tp_qp *qp,
				    enum efa_tp_step step, uint64_t wr_id)
{
	struct efa_tp_packet *packet = &work->packet;

	work->ledger = qp->ledger;
	work->wr_id = wr_id;
	work->context = 0;
	work->step = step;
	work->has_source = false;
	packet->card = qp->card->info.card;
	packet->qpn = qp->qpn;
	packet->ah = packet->peer_qpn = EFA_TP_NONE16;
	packet->msg_id = packet->send_id = packet->recv_id = EFA_TP_NONE32;
	packet->op = packet->wr = packet->len = packet->data = 0;
	packet->kind = packet->type = packet->has_data = packet->status = 0;
	packet->tag = 0;
}

/* card.c. Returns NULL for lack of memory. */
struct efa_tp_card *efa_tp_card(struct ibv_context *context);
int efa_tp_close_device(struct ibv_context *context);

/* handle.c */
struct ibv_ah *efa_tp_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int efa_tp_destroy_ah(struct ibv_ah *ah);
uint16_t efa_tp_ah_number(const struct ibv_ah *ah);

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
void efa_tp_post_wrap(struct efa_tp_qp *qp);
void efa_tp_post_unwrap(const struct efa_tp_qp *qp);
int efa_tp_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);

/* buffer.c */
int efa_tp_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);

/* poll.c. Wrapping fails for lack of memory. */
bool efa_tp_poll_wrap(struct ibv_cq *ibv_cq);
int efa_tp_destroy_cq(struct ibv_cq *ibv_cq);

#endif /* EFA_TP_OBJECTS_H */
