/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The provider's imports that data path direct needs redirected, besides those of verbs/. */

#include "direct/intercept.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>

#include "core/imports.h"
#include "direct/ep.h"
#include "verbs/real.h"

static int (*_Atomic real_poll)(struct pollfd *, nfds_t, int);
static int (*_Atomic real_epoll_wait)(int, struct epoll_event *, int, int);

/*
 * A blocking read polls, sleeps and polls again until it has a completion for the application. Its
 * packets get their events at each sleep. Otherwise they would all have the time of the return,
 * and the NIC could lap the ring meanwhile.
 */
static void before_sleep(void)
{
	if (efa_tp_call.blocked_on)
		efa_tp_poll_list_emit(efa_tp_call.blocked_on);
}

static int after_sleep(int result)
{
	int saved_errno = errno;

	if (efa_tp_call.blocked_on)
		efa_tp_poll_list_read_ahead(efa_tp_call.blocked_on);
	errno = saved_errno;
	return result;
}

static int follow_poll(struct pollfd *fds, nfds_t count, int timeout)
{
	before_sleep();
	return after_sleep(atomic_load(&real_poll)(fds, count, timeout));
}

static int follow_epoll_wait(int fd, struct epoll_event *events, int count, int timeout)
{
	before_sleep();
	return after_sleep(atomic_load(&real_epoll_wait)(fd, events, count, timeout));
}

static const struct efa_tp_import imports[] = {
	{ "ibv_destroy_qp", NULL, efa_tp_direct_destroy_qp },
	{ "poll", &real_poll, follow_poll },
	{ "epoll_wait", &real_epoll_wait, follow_epoll_wait },
	/* Last, since no CQ is followed without it. */
	{ "efadv_query_cq", &efa_tp_real_verbs.query_cq, NULL },
};

/* After a failure, efa:setup_endpoint says that data path direct hides the packets. */
void efa_tp_direct_intercept(const void *code)
{
	if (efa_tp_real_verb(query_qp_wqs))
		efa_tp_imports_redirect(code, imports, efa_tp_array_size(imports));
}
