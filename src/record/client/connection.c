/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The wrapper that succeeds in binding the socket's name starts the recorder. All others wait in
 * the socket's listen queue. The name is abstract, so it needs no file and vanishes with its
 * holder.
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

/* How often to retry after a hang-up. A recorder hangs up if it is finishing or cannot run. */
#define HANG_UPS_MAX 20

static int listen_on_name(const char *name)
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

/*
 * Detaches from the job, and executes the recorder. A launcher waits for the pipes of its tasks to
 * close, and signals their process groups and children, so the recorder must be none of those.
 */
static _Noreturn void exec_recorder(const char *program, int listener, int config_fd)
{
	int null = open("/dev/null", O_RDWR);

	if (setsid() < 0 || fork() || dup2(config_fd, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0 ||
	    dup2(listener, RECORDER_LISTENER_FD) < 0)
		_exit(EXIT_SUCCESS);
	fcntl(RECORDER_LISTENER_FD, F_SETFD, 0);
	program_close_from(RECORDER_LISTENER_FD + 1);
	/* The preloaded libraries are meant for the job. */
	unsetenv("LD_PRELOAD");
	execl(program, program, NULL);
	_exit(EXIT_FAILURE);
}

static bool start_recorder(struct recorder_config *config, int listener, struct errmsg *errmsg)
{
	char *emitter_path = component_path(&emitter_component, errmsg);
	char *program = emitter_path ? component_path(&recorder_component, errmsg) : NULL;
	pid_t child = -1;
	int ends[2];

	text_copy(config->emitter_path, emitter_path ?: "");
	free(emitter_path);
	if (!program)
		return false;
	if (!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		if (write(ends[1], config, sizeof(*config)) == sizeof(*config))
			child = fork();
		if (!child)
			exec_recorder(program, listener, ends[0]);
		close(ends[0]);
		close(ends[1]);
	}
	free(program);
	if (child < 0)
		return errmsg_set(errmsg, "cannot start the recorder: %m");
	waitpid(child, NULL, 0);
	return true;
}

static int send_hello(const char *name, int rank)
{
	int fd = efa_tp_ipc_connect(name, true);

	/* A failure to send shows up when the caller waits for the reply. */
	if (fd >= 0)
		efa_tp_ipc_send(fd, &(struct efa_tp_message){ .type = EFA_TP_HELLO, .rank = rank },
				-1);
	return fd;
}

static int connect_or_start_recorder(struct recorder_config *config, int rank,
				     struct errmsg *errmsg)
{
	uint64_t deadline = clock_now() + EFA_TP_REPLY_TIMEOUT_MS * MILLISECOND;

	for (;;) {
		int listener = listen_on_name(config->socket_name);
		/* Connect before starting the recorder, which ends if it finds no wrapper. */
		int fd = send_hello(config->socket_name, rank);
		bool started = listener < 0 || fd < 0 || start_recorder(config, listener, errmsg);

		if (listener >= 0)
			close(listener);
		if (!started) {
			close(fd);
			return -1;
		}
		if (fd >= 0)
			return fd;
		if (errno != ECONNREFUSED || clock_now() > deadline) {
			errmsg_set(errmsg, "cannot reach the recorder at @%s: %m",
				   config->socket_name);
			return -1;
		}
		/* Another wrapper is between bind() and listen(), or a recorder has just ended. */
		clock_sleep(MILLISECOND);
	}
}

bool connection_open(struct recorder_connection *connection, const char *output,
		     const struct job_identity *job, struct errmsg *errmsg)
{
	struct recorder_config *config = &connection->config;

#ifndef HAVE_LTTNG_CTL
	return errmsg_set(errmsg, "this build lacks liblttng-ctl: install liblttng-ctl-dev or "
				  "lttng-tools-devel, then configure and make again");
#endif
	text_copy(config->job_id, job->id);
	for (int tries = 0; tries < HANG_UPS_MAX; tries++) {
		bool has_reply;

		/* Without a rank, a hang-up means that the directory's job is over: claim anew. */
		if ((!tries || job->rank < 0) &&
		    !output_dir_claim(&config->directory, output, job, errmsg))
			return false;
		job_name_socket(config);
		connection->fd = connect_or_start_recorder(config, job->rank, errmsg);
		if (connection->fd < 0)
			return false;
		has_reply = efa_tp_ipc_receive(connection->fd, &connection->hello_reply, NULL,
					       EFA_TP_REPLY_TIMEOUT_MS);
		if (has_reply && connection->hello_reply.value)
			return true;
		close(connection->fd);
		if (has_reply)
			return errmsg_set(errmsg, "%s", connection->hello_reply.text);
		if (errno == ETIMEDOUT)
			return errmsg_set(errmsg, "LTTng has not started after %d s",
					  EFA_TP_REPLY_TIMEOUT_MS / 1000);
	}
	return errmsg_set(errmsg, "%s ends as it starts: run it by hand to see why",
			  recorder_component.file);
}
