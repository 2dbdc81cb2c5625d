/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs objects. Unless noted, members and functions are under the process's lock. */

#ifndef SOFT_OBJECTS_H
#define SOFT_OBJECTS_H

#include <sys/queue.h>

#include "address.h"
#include "efadv.h"
#include "mailbox.h"

/* Zeroes after a verbs structure, where a newer header has function pointers. */
#define SOFT_ROOM_TO_GROW void *room_to_grow[16]

/* What a completion has for slid when there is no address handle for the sender. */
#define SOFT_UNKNOWN_SENDER 0xffff

struct soft_card {
	struct ibv_device device;
	unsigned int index;
	const struct soft_faults *faults;
	unsigned int regions;
	/* A tree of the GIDs that have address handles, and a bit for each number in use. */
	void *handles;
	uint64_t handle_numbers[(SOFT_UNKNOWN_SENDER + 1) / 64];
	/* For the faults. */
	uint64_t packets_sent, busy_until, draws;
};

static inline struct soft_card *soft_card(const struct ibv_context *context)
{
	return soft_container(context->device, struct soft_card, device);
}

struct soft_pd {
	struct ibv_pd ibv;
	_Atomic unsigned int users;
};

static inline struct soft_pd *soft_pd(struct ibv_pd *pd)
{
	return soft_container(pd, struct soft_pd, ibv);
}

struct soft_ah {
	struct ibv_ah ibv;
	struct soft_address address;
	uint16_t number;
};

struct soft_completion {
	/* Valid only while the completion is in its queue. */
	struct soft_qp *qp;
	uint64_t wr_id, source_port;
	uint32_t len, immediate;
	uint16_t qpn, source_qpn, source_ah, packet_flags;
	uint8_t opcode, status;
};

struct soft_cq {
	struct ibv_cq_ex ibv;
	SOFT_ROOM_TO_GROW;
	struct soft_dv_cq dv;

	/* Held from start_poll() to end_poll(), before the process's lock. Guards `current`. */
	pthread_mutex_t polling;
	struct soft_completion current;

	/* A ring with room for every request of its queue pairs, and `ibv.cqe` unsolicited ones. */
	struct soft_completion *entries;
	uint32_t capacity, first, count, reserved, unsolicited;

	LIST_HEAD(, soft_qp) receivers;
	bool armed;
	/* Events that wait in the channel, and those that were taken from it. */
	uint32_t events_waiting, events_taken;
	TAILQ_ENTRY(soft_cq) in_channel;
};

static inline struct soft_cq *soft_cq(void *cq_or_cq_ex)
{
	return cq_or_cq_ex;
}

enum soft_verb {
	SOFT_SEND,
	SOFT_READ,
	SOFT_WRITE,
};

/* A work request of a send queue. */
struct soft_request {
	uint64_t wr_id;
	struct soft_address to;
	uint32_t qkey, len, immediate, rkey;
	uint64_t remote_addr;
	uint8_t verb, sge_count;
	bool addressed, has_immediate, is_inline;
	/* A write with immediate data has moved its bytes, and has yet to say so. */
	bool moved;
	union {
		struct ibv_sge sges[SOFT_SEND_SGES];
		char inline_data[SOFT_MAX_INLINE];
	};
	/* While it waits: when it may go, and its place in its route's queue. */
	uint64_t due;
	TAILQ_ENTRY(soft_request) queued;
};

struct soft_buffer {
	uint64_t wr_id;
	int sge_count;
	struct ibv_sge sges[SOFT_RECV_SGES];
};

struct soft_qp {
	struct ibv_qp_ex ibv;
	SOFT_ROOM_TO_GROW;
	struct soft_dv_qp dv;

	/* These never change. */
	uint64_t home_id;
	struct soft_card *card;
	struct ibv_qp_cap cap;
	bool extended, datagram, signal_all;
	struct soft_mailbox *mailbox;

	uint8_t rnr_retry;
	/* Requests hold their place in a queue until their completions are polled. */
	uint32_t sends, receives;
	/* A ring of cap.max_recv_wr buffers that wait for packets. */
	struct soft_buffer *buffers;
	uint32_t first_buffer, buffer_count;
	/* A tree of struct soft_route. */
	void *routes;
	LIST_ENTRY(soft_qp) in_process, in_cq;

	/* Set from wr_start() to wr_complete(), which another thread may call. Guards `batch`. */
	atomic_bool building;
	struct soft_request *batch;
	uint32_t batch_size;
	int batch_error;
};

static inline struct soft_qp *soft_qp(void *qp_or_qp_ex)
{
	return qp_or_qp_ex;
}

static inline bool soft_qp_inherited(const struct soft_qp *qp)
{
	return qp->home_id != soft.id;
}

/* handle.c */
uint16_t soft_handle_number(struct soft_card *card, uint64_t port);

/* memory.c. Returns how many non-empty segments went into `iov`, or -1 for a bad key. */
int soft_segments(const struct soft_qp *qp, const struct ibv_sge *sges, int count, uint32_t access,
		  struct iovec *iov);

/* cq.c. Reserving fails for lack of memory. */
struct ibv_cq_ex *soft_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr);
bool soft_cq_reserve(struct soft_cq *cq, uint32_t entries);
void soft_cq_release(struct soft_cq *cq, const struct soft_qp *qp, uint32_t entries);
void soft_cq_add(struct soft_cq *cq, const struct soft_completion *completion);
bool soft_cq_take(struct soft_cq *cq, struct soft_completion *completion);

/* poll.c. These take the lock themselves. */
void soft_poll_install(struct soft_cq *cq, uint64_t wc_flags, uint64_t dv_flags);
int soft_poll_cq(struct ibv_cq *ibv_cq, int count, struct ibv_wc *wcs);

/* channel.c. soft_req_notify_cq() takes the lock itself. */
int soft_req_notify_cq(struct ibv_cq *ibv_cq, int solicited_only);
void soft_channel_notify(struct soft_cq *cq);
void soft_channel_leave(struct soft_cq *cq);

/* qp.c. Takes the lock itself. */
struct ibv_qp *soft_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);

/* post.c. These take the lock themselves. */
void soft_post_install(struct soft_qp *qp, uint64_t send_ops, uint64_t dv_flags);
int soft_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);

/* receive.c. soft_post_recv() takes the lock itself. */
int soft_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);
void soft_receive(struct soft_qp *qp);

/* transmit.c */
void soft_transmit(struct soft_qp *qp, struct soft_request *request);
/* Tries the requests that wait. Returns when to try again, or SOFT_NEVER. */
uint64_t soft_transmit_waiting(void);
void soft_transmit_abandon(struct soft_qp *qp);

/* faults.c. Returns when a request of `len` bytes may go, or 0 for at once. */
uint64_t soft_faults_due(struct soft_card *card, uint32_t len);
void soft_faults_sent(struct soft_card *card);

/* engine.c. Adding returns 0 or an errno value. */
int soft_engine_add(struct soft_qp *qp);
void soft_engine_remove(struct soft_qp *qp);
void soft_engine_wake_by(uint64_t time);

#endif /* SOFT_OBJECTS_H */
