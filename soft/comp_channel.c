/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A completion channel is an eventfd, and a list of the CQs that have events. Under data path
 * direct, libfabric reads the file descriptor itself, and expects the address of a CQ for each
 * event. So a device that offers that path uses a pipe in place of the eventfd.
 */

#include "comp_channel.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "process.h"

/* Each read of 8 bytes from `ibv.fd` takes one of the events of the CQs on the list. */
struct soft_comp_channel {
	struct ibv_comp_channel ibv;
	/* The write end of the pipe, or -1 for an eventfd. */
	int pipe_fd;
	TAILQ_HEAD(, soft_cq) cqs;
};

static struct soft_comp_channel *channel_of(struct ibv_comp_channel *channel)
{
	return soft_container_of(channel, struct soft_comp_channel, ibv);
}

static bool open_fds(struct soft_comp_channel *channel)
{
	int ends[2];

	if (!soft_settings.direct) {
		channel->ibv.fd = eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC);
		channel->pipe_fd = -1;
		return channel->ibv.fd >= 0;
	}
	if (pipe2(ends, O_CLOEXEC))
		return false;
	/* The device must never block. A full pipe loses events, but is readable anyway. */
	fcntl(ends[1], F_SETFL, O_NONBLOCK);
	channel->ibv.fd = ends[0];
	channel->pipe_fd = ends[1];
	return true;
}

SOFT_EXPORT struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	struct soft_comp_channel *channel = calloc(1, sizeof(*channel));

	if (!channel)
		return NULL;
	channel->ibv.context = context;
	TAILQ_INIT(&channel->cqs);
	if (open_fds(channel))
		return &channel->ibv;
	free(channel);
	return NULL;
}

SOFT_EXPORT int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	bool in_use;

	soft_lock();
	in_use = channel->refcnt;
	soft_unlock();
	if (in_use)
		return EBUSY;
	close(channel->fd);
	if (channel_of(channel)->pipe_fd >= 0)
		close(channel_of(channel)->pipe_fd);
	free(channel_of(channel));
	return 0;
}

void soft_comp_channel_set_armed(struct soft_cq *cq, bool armed)
{
	cq->armed = armed;
	for (struct soft_qp *qp = LIST_FIRST(&cq->recv_qps); qp; qp = LIST_NEXT(qp, in_cq))
		if (!soft_qp_inherited(qp))
			qp->rx_ring->armed = armed;
}

void soft_comp_channel_notify(struct soft_cq *cq)
{
	struct soft_comp_channel *channel = channel_of(cq->ibv.channel);

	soft_comp_channel_set_armed(cq, false);
	if (!cq->events_queued++)
		TAILQ_INSERT_TAIL(&channel->cqs, cq, in_channel);
	/* eventfd_write() is a plain write of 8 bytes, which serves the pipe too. */
	if (channel->pipe_fd >= 0)
		eventfd_write(channel->pipe_fd, (uintptr_t)&cq->ibv);
	else
		eventfd_write(channel->ibv.fd, 1);
}

/*
 * Like libibverbs, waits until every delivered event has been acknowledged. Under data path direct,
 * the device does not know how many events the application has read.
 */
void soft_comp_channel_remove_cq(struct soft_cq *cq)
{
	if (cq->events_queued)
		TAILQ_REMOVE(&channel_of(cq->ibv.channel)->cqs, cq, in_channel);
	while (!soft_cq_is_direct(cq) && cq->ibv.comp_events_completed != cq->events_delivered)
		pthread_cond_wait(&cq->ibv.cond, &soft.lock);
	cq->ibv.channel->refcnt--;
}

SOFT_EXPORT int ibv_get_cq_event(struct ibv_comp_channel *ibv_channel, struct ibv_cq **ibv_cq,
				 void **cq_context)
{
	struct soft_comp_channel *channel = channel_of(ibv_channel);
	struct soft_cq *cq = NULL;
	eventfd_t value;

	/* The list is empty if the event's CQ has been destroyed since. Then wait for the next. */
	while (!cq) {
		if (eventfd_read(ibv_channel->fd, &value))
			return -1;
		soft_lock();
		cq = TAILQ_FIRST(&channel->cqs);
		if (cq) {
			cq->events_delivered++;
			if (!--cq->events_queued)
				TAILQ_REMOVE(&channel->cqs, cq, in_channel);
		}
		soft_unlock();
	}
	*ibv_cq = ibv_cq_ex_to_cq(&cq->ibv);
	*cq_context = cq->ibv.cq_context;
	return 0;
}

SOFT_EXPORT void ibv_ack_cq_events(struct ibv_cq *cq, unsigned int count)
{
	soft_lock();
	cq->comp_events_completed += count;
	pthread_cond_signal(&cq->cond);
	soft_unlock();
}
