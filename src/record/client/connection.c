/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Whoever binds the socket's name starts the recorder, and all others wait in its queue.
 * An abstract name needs no file, and is gone with the process that held it.
 */

#include "config.h"

#include "record/client/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "launch/components.h"
#include "launch/program.h"
#include "record/client/output_dir.h"

/* The kernel lowers this to its own limit. */
#define BACKLOG 65535

/* A recorder that is finishing hangs up on newcomers. So does one that cannot run. */
#define HANG_UPS_MAX 20

static int bind_name(const char *name)
{
	int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;
	socklen_t len = efa_tp_ipc_address(&address, name);

	if (listener < 0 ||
	    (!bind(listener, (struct sockaddr *)&address, len) && !listen(listener, BACKLOG)))
		return listener;
	close(listener);
	return -1;
}

/* A launcher waits for its tasks' pipes to close, and signals their groups and children. */
static _Noreturn void become_recorder(const char *program, int listener, int order)
{
	int null = open("/dev/null", O_RDWR);

	if (setsid() < 0 || fork() || dup2(order, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0 ||
	    dup2(listener, ORDER_LISTENER) < 0)
		_exit(EXIT_SUCCESS);
	fcntl(ORDER_LISTENER, F_SETFD, 0);
	program_close_from(ORDER_LISTENER + 1);
	/* Those are meant for the job. */
	unsetenv("LD_PRELOAD");
	execl(program, program, NULL);
	_exit(EXIT_FAILURE);
}

static bool start_recorder(struct order *order, int listener, struct errmsg *errmsg)
{
	char *notes = part_path(&notes_part, errmsg);
	char *program = notes ? part_path(&recorder_part, errmsg) : NULL;
	pid_t child = -1;
	int ends[2];

	text_copy(order->notes, notes ?: "");
	free(notes);
	if (!program)
		return false;
	if (!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		if (write(ends[1], order, sizeof(*order)) == sizeof(*order))
			child = fork();
		if (!child)
			become_recorder(program, listener, ends[0]);
		close(ends[0]);
		close(ends[1]);
	}
	free(program);
	if (child < 0)
		return errmsg_set(errmsg, "cannot start the recorder: %m");
	waitpid(child, NULL, 0);
	return true;
}

static int say_hello(const char *name, int rank)
{
	int link = efa_tp_ipc_connect(name, true);

	/* If this fails, so does the wait for the answer. */
	if (link >= 0)
		efa_tp_ipc_send(link,
				&(struct efa_tp_message){ .type = EFA_TP_HELLO, .rank = rank }, -1);
	return link;
}

static int reach(struct order *order, int rank, struct errmsg *errmsg)
{
	uint64_t deadline = clock_now() + EFA_TP_REPLY_TIMEOUT_MS * MILLISECOND;

	for (;;) {
		int listener = bind_name(order->socket);
		/* First into the queue: a recorder that finds no wrapper ends. */
		int link = say_hello(order->socket, rank);
		bool started = listener < 0 || link < 0 || start_recorder(order, listener, errmsg);

		if (listener >= 0)
			close(listener);
		if (!started) {
			close(link);
			return -1;
		}
		if (link >= 0)
			return link;
		if (errno != ECONNREFUSED || clock_now() > deadline) {
			errmsg_set(errmsg, "cannot reach the recorder at @%s: %m", order->socket);
			return -1;
		}
		/* Another wrapper is between bind() and listen(), or a recorder has just ended. */
		clock_sleep(MILLISECOND);
	}
}

bool meeting_join(struct meeting *meeting, const char *output, const struct job *job,
		  struct errmsg *errmsg)
{
	struct order *order = &meeting->order;

#ifndef HAVE_LTTNG_CTL
	return errmsg_set(errmsg, "this build lacks liblttng-ctl: install liblttng-ctl-dev or "
				  "lttng-tools-devel, then configure and make again");
#endif
	text_copy(order->job, job->id);
	for (int tries = 0; tries < HANG_UPS_MAX; tries++) {
		bool answered;

		/* With no rank, a hang-up means that the job in that directory is over. */
		if ((!tries || job->rank < 0) &&
		    !directory_claim(&order->directory, output, job, errmsg))
			return false;
		job_name_socket(order);
		meeting->link = reach(order, job->rank, errmsg);
		if (meeting->link < 0)
			return false;
		answered = efa_tp_ipc_receive(meeting->link, &meeting->welcome, NULL,
					      EFA_TP_REPLY_TIMEOUT_MS);
		if (answered && meeting->welcome.value)
			return true;
		close(meeting->link);
		if (answered)
			return errmsg_set(errmsg, "%s", meeting->welcome.text);
		if (errno == ETIMEDOUT)
			return errmsg_set(errmsg, "LTTng has not started after %d s",
					  EFA_TP_REPLY_TIMEOUT_MS / 1000);
	}
	return errmsg_set(errmsg, "%s ends as it starts: run it by hand to see why",
			  recorder_part.file);
}
