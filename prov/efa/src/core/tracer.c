/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* LTTng's clock, the start of its sessions, and its state across fork(). */

#include "core/tracer.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-clock.h>
#include <lttng/ust-fork.h>

uint64_t (*efa_tp_now)(void);

static void (*on_session_start)(void);

/*
 * liblttng-ust-fork is preloaded. It calls LTTng's fork handlers, and a second call would deadlock.
 */
static bool fork_is_wrapped;

/* `lock` is held from before a fork until after it, and is taken before any other lock. */
static struct {
	pthread_mutex_t lock;
	/* The signal mask that LTTng saves before a fork, and restores after it. */
	sigset_t mask;
	/*
	 * This is a forked child in which LTTng has not been restarted. LTTng has no threads, and
	 * still has the parent's pid and descriptors.
	 */
	bool inherited;
} fork_state = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void statedump_probe(void *data, void *session)
{
	(void)data;
	(void)session;
	on_session_start();
}

void efa_tp_tracer_init(void (*on_session)(void))
{
	Dl_info fork_from;

	lttng_ust_trace_clock_get_read64_cb(&efa_tp_now);
	fork_is_wrapped = dladdr(dlsym(RTLD_DEFAULT, "fork"), &fork_from) &&
			  strstr(fork_from.dli_fname, "liblttng-ust-fork");

	/*
	 * LTTng fires this tracepoint in each process at `lttng start` and at `lttng regenerate
	 * statedump`, even while the application hangs. The last argument must equal the signature
	 * in the tracepoint's definition.
	 */
	on_session_start = on_session;
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "start",
					       (void (*)(void))statedump_probe, NULL,
					       "struct lttng_ust_session *, session");
}

/* Takes LTTng's locks, so that the child inherits LTTng's state while no thread is changing it. */
void efa_tp_tracer_before_fork(void)
{
	pthread_mutex_lock(&fork_state.lock);
	if (!fork_is_wrapped)
		lttng_ust_before_fork(&fork_state.mask);
}

static void inherit_tracer(void)
{
	/* Otherwise LTTng would wait at exit for RCU readers that were threads of the parent. */
	lttng_ust_urcu_before_fork();
	lttng_ust_urcu_after_fork_child();
	fork_state.inherited = true;
}

/*
 * A child only releases LTTng's locks here, as the parent does. LTTng's own handler for the child
 * would start threads and use the heap, but most children call exec, close their descriptors, or
 * must stay single-threaded. efa_tp_tracer_resume() runs that handler later, if it is needed.
 */
void efa_tp_tracer_after_fork(bool child)
{
	int saved_errno = errno;

	if (!fork_is_wrapped) {
		lttng_ust_after_fork_parent(&fork_state.mask);
		if (child)
			inherit_tracer();
	}
	pthread_mutex_unlock(&fork_state.lock);
	errno = saved_errno;
}

/* /proc/self/task has two links, plus one for each thread. */
static bool has_one_thread(void)
{
	struct stat tasks;

	return !stat("/proc/self/task", &tasks) && tasks.st_nlink == 3;
}

void efa_tp_tracer_resume(void)
{
	int saved_errno = errno;

	pthread_mutex_lock(&fork_state.lock);
	/*
	 * LTTng frees the inherited sessions, and assumes that no other thread is writing to them.
	 */
	if (fork_state.inherited && has_one_thread()) {
		fork_state.inherited = false;
		lttng_ust_before_fork(&fork_state.mask);
		lttng_ust_after_fork_child(&fork_state.mask);
	}
	pthread_mutex_unlock(&fork_state.lock);
	errno = saved_errno;
}
