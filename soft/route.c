/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds peers, notices when they have gone, and hands them requests. */

#include "route.h"

#include <search.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files.h"

struct soft_route *soft_route_find(struct soft_qp *qp, const struct soft_address *to)
{
	struct soft_route **found = tfind(to, &qp->routes, soft_address_compare);
	struct soft_route *route;

	if (found)
		return *found;
	route = calloc(1, sizeof(*route));
	if (!route)
		return NULL;
	route->to = *to;
	route->qp = qp;
	TAILQ_INIT(&route->waiting);
	if (tsearch(route, &qp->routes, soft_address_compare))
		return route;
	free(route);
	return NULL;
}

static void disconnect(struct soft_route *route)
{
	if (route->home && route->mailbox->home_id != route->qp->home_id)
		munmap(route->home, sizeof(*route->home));
	if (route->mailbox)
		soft_mailbox_unmap(route->mailbox);
	route->mailbox = NULL;
	route->home = NULL;
}

void soft_routes_free(struct soft_qp *qp, void (*visit)(struct soft_route *route))
{
	while (qp->routes) {
		struct soft_route *route = *(struct soft_route **)qp->routes;

		visit(route);
		disconnect(route);
		tdelete(route, &qp->routes, soft_address_compare);
		free(route);
	}
}

static void connect_to_peer(struct soft_route *route)
{
	route->mailbox =
		soft_file_map(soft_mailbox_path(&route->to).text, sizeof(*route->mailbox), NULL);
	if (!route->mailbox)
		return;
	/* Opening our own home file, and closing it, would drop our lock on it. */
	if (route->mailbox->home_id == soft.id) {
		route->home = soft.home;
		route->pid = getpid();
		return;
	}
	route->home = soft_file_map(soft_path_in(route->mailbox->home_id, SOFT_HOME_FILE).text,
				    sizeof(*route->home), &route->pid);
	if (!route->home)
		disconnect(route);
}

/* Lets go of a peer that has gone: its number may be given to another queue pair. */
static bool still_there(struct soft_route *route)
{
	if (!route->mailbox)
		return false;
	if (!route->mailbox->closed) {
		if (soft_home_alive(route->home))
			return true;
		soft_directories_reclaim(soft.id);
	}
	disconnect(route);
	return false;
}

static enum soft_status reach(struct soft_route *route, const struct soft_request *request)
{
	if (!soft_on_our_fabric(&route->to) || soft.home->silent[route->qp->card->index])
		return SOFT_NO_ANSWER;
	if (!still_there(route)) {
		connect_to_peer(route);
		/* A dead process's host lives on, and its NIC says that the queue pair is gone. */
		if (!still_there(route))
			return SOFT_REMOTE_BAD_QPN;
	}
	if (route->home->silent[soft_card_of(&route->to)])
		return SOFT_NO_ANSWER;
	route->answered = true;
	if (!route->mailbox->ready || route->mailbox->qkey != request->qkey ||
	    route->mailbox->datagram != route->qp->datagram)
		return SOFT_REMOTE_BAD_QPN;
	return SOFT_OK;
}

static enum soft_status deliver(const struct soft_route *route, const struct soft_request *request,
				uint16_t flags, const struct iovec *payload, int count)
{
	const struct soft_qp *qp = route->qp;
	struct soft_packet packet = {
		.source_port = soft_own_address(qp->card->index, 0).port,
		.source_qpn = qp->ibv.qp_base.qp_num,
		.len = request->len,
		.immediate = request->immediate,
		.flags = flags | (request->has_immediate ? SOFT_PACKET_IMMEDIATE : 0),
	};
	enum soft_status status = soft_mailbox_put(route->mailbox, &packet, payload, count);

	if (status != SOFT_REMOTE_NOT_READY && route->mailbox->armed)
		soft_home_ring(route->home);
	return status;
}

static enum soft_status write_and_tell(const struct soft_route *route, struct soft_request *request,
				       const struct iovec *local, int count)
{
	bool unsolicited = route->mailbox->unsolicited;

	if (unsolicited != route->qp->mailbox->unsolicited)
		return SOFT_REMOTE_MISMATCH;
	if (!unsolicited && !soft_mailbox_has_buffer(route->mailbox))
		return SOFT_REMOTE_NOT_READY;
	if (!request->moved) {
		enum soft_status status = soft_rdma(route, request, local, count);

		if (status)
			return status;
		request->moved = true;
	}
	return deliver(route, request,
		       SOFT_PACKET_WRITE | (unsolicited ? SOFT_PACKET_UNSOLICITED : 0), NULL, 0);
}

enum soft_status soft_route_try(struct soft_route *route, struct soft_request *request)
{
	struct iovec local[SOFT_SEND_SGES] = { { request->inline_data, request->len } };
	enum soft_status status;
	int count = 1;

	if (request->len > (request->verb == SOFT_SEND ? SOFT_MAX_MESSAGE : SOFT_MAX_RDMA))
		return SOFT_BAD_LENGTH;
	if (!request->is_inline)
		count = soft_segments(route->qp, request->sges, request->sge_count,
				      request->verb == SOFT_READ ? IBV_ACCESS_LOCAL_WRITE : 0,
				      local);
	if (count < 0)
		return SOFT_BAD_LKEY;
	status = reach(route, request);
	if (status)
		return status;
	if (request->verb == SOFT_SEND)
		return deliver(route, request, 0, local, count);
	if (request->has_immediate)
		return write_and_tell(route, request, local, count);
	return soft_rdma(route, request, local, count);
}
