/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A stop acts on a system call as a signal does: epoll_wait() fails with EINTR, and a long write()
 * returns early. So a thread is stopped only if it has been running without a pause, or is in a
 * call that the kernel resumes. No signal is sent, so a tracer that dies leaves nothing stopped.
 */

#include "config.h"

#include "record/daemon/stacks/sample.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "record/daemon/stacks/resumable.h"

#define STACK_COPY_MAX (16 << 20)

/* A thread that has entered a driver may never stop. */
#define STOP_TIMEOUT SECOND
#define POLL_INTERVAL (MILLISECOND / 10)

/* A thread must have run for so many clock ticks, or time slices, without waiting. */
#define STEADY_RUN 2

/* The longest that one thread is watched for a moment at which it can be sampled. */
#define WATCH_TIMEOUT SECOND

const char *sample_error_text(int error)
{
	switch (error) {
	case EPERM:
	case EACCES:
	case ENOSYS:
		return "ptrace is forbidden, or a debugger is attached";
	case ETIMEDOUT:
		return "the thread did not stop in time";
	case EAGAIN:
		return "the thread neither ran nor waited steadily, and a stop could have interrupted a call";
	default:
		return "the thread could not be read";
	}
}

/* The red zone is copied too, unless it lies outside the mapping. */
static void copy_stack(struct sample *sample, const struct sampled_process *process)
{
	uint64_t sp = sample->registers.each[REGISTER_SP];
	const struct mapping *mapping = mappings_find(&process->mappings, sp);
	ssize_t size;

	sample->size = 0;
	if (!mapping)
		return;
	sample->start = MAX(sp - RED_ZONE, mapping->start);
	size = pread(process->memory_fd, sample->bytes,
		     MIN(mapping->end - sample->start, STACK_COPY_MAX), sample->start);
	sample->size = MAX(size, 0);
}

struct stop {
	struct sample *sample;
	const struct sampled_process *process;
	pid_t tid;
	int error;
};

/* WNOWAIT leaves a signal with the thread, so that it is delivered even if the tracer is killed. */
static int await_stop(pid_t tid, siginfo_t *info)
{
	uint64_t deadline = clock_now() + STOP_TIMEOUT;

	for (;; clock_sleep(POLL_INTERVAL)) {
		*info = (siginfo_t){ 0 };
		if (waitid(P_PID, tid, info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL))
			return ESRCH;
		if (info->si_pid)
			return info->si_code == CLD_TRAPPED ? 0 : ESRCH;
		if (clock_now() > deadline)
			return ETIMEDOUT;
	}
}

static void *trace_thread(void *arg)
{
	struct stop *stop = arg;
	siginfo_t info;

	if (ptrace(PTRACE_SEIZE, stop->tid, NULL, NULL) ||
	    ptrace(PTRACE_INTERRUPT, stop->tid, NULL, NULL)) {
		stop->error = errno;
		return NULL;
	}
	stop->error = await_stop(stop->tid, &info);
	if (stop->error)
		return NULL;
	/* The thread may have entered a call since it was last looked at. */
	registers_restart_call(stop->tid);
	if (registers_read(stop->tid, &stop->sample->registers))
		copy_stack(stop->sample, stop->process);
	else
		stop->error = EIO;
	/* A stop without an event in the high bits is for a signal, which the thread must get. */
	ptrace(PTRACE_DETACH, stop->tid, NULL, (long)(info.si_status >> 8 ? 0 : info.si_status));
	return NULL;
}

/* Only the end of its tracer detaches a thread that has not stopped. So each has its own tracer. */
const char *sample_take_stopped(struct sample *sample, const struct sampled_process *process,
				pid_t tid)
{
	struct stop stop = { sample, process, .tid = tid };
	pthread_t tracer;

	sample->may_stop = false;
	if (pthread_create(&tracer, NULL, trace_thread, &stop))
		return sample_error_text(ENOMEM);
	pthread_join(tracer, NULL);
	return stop.error ? sample_error_text(stop.error) : NULL;
}

/* Returns EAGAIN unless the thread was blocked from before `status` until after the copy. */
static int copy_blocked(struct sample *sample, const struct sampled_process *process,
			struct thread_id id, const struct thread_status *status)
{
	struct blocked_call call, again;
	struct thread_status after;
	int error = thread_blocked_call(id, &call);

	if (error)
		return error;
	sample->registers = (struct registers){ .each[REGISTER_SP] = call.sp, .pc = call.pc };
	copy_stack(sample, process);
	sample->may_stop = status->state == 'T' ||
			   (status->state == 'S' && call_resumes_after_stop(id.pid, &call));
	return thread_blocked_call(id, &again) || !thread_status_read(id, &after) ||
			       after.waits != status->waits || again.sp != call.sp ?
		       EAGAIN :
		       0;
}

/* A stop would cut short one long system call, such as a large getrandom(). */
static bool runs_steadily(const struct thread_status *before, const struct thread_status *now)
{
	return now->user_ticks > before->user_ticks &&
	       (now->ticks >= before->ticks + STEADY_RUN ||
		now->preemptions >= before->preemptions + STEADY_RUN);
}

const char *sample_take(struct sample *sample, const struct sampled_process *process, pid_t tid,
			struct thread_status before, uint64_t deadline)
{
	struct thread_id id = { process->pid, tid };
	struct thread_status now;
	int error;

	sample->bytes = sample->bytes ?: memory_resize(NULL, STACK_COPY_MAX, 1);
	deadline = MIN(deadline, clock_now() + WATCH_TIMEOUT);
	for (;; clock_sleep(POLL_INTERVAL)) {
		if (!thread_status_read(id, &now))
			return sample_error_text(ESRCH);
		error = copy_blocked(sample, process, id, &now);
		if (error != EAGAIN || clock_now() > deadline)
			return error ? sample_error_text(error) : NULL;
		if (now.state != 'R' || now.waits != before.waits)
			before = now;
		else if (runs_steadily(&before, &now))
			return sample_take_stopped(sample, process, tid);
	}
}
