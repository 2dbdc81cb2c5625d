/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connects to the recorder, runs the command, and waits until the trace is written. */

#include "config.h"

#include "record/client/wrapper.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "launch/environment.h"
#include "launch/program.h"
#include "record/client/child.h"
#include "record/client/connection.h"
#include "record/client/output_dir.h"
#include "record/client/summary.h"

/* How long a wrapper waits for the recorder after its command has ended. */
#define FINISH_TIMEOUT (120 * SECOND)

/*
 * Opens /dev/null as any of descriptors 0 to 2 that is closed. Otherwise our socket could become
 * stderr. They close on exec, so the command still finds them closed.
 */
static void fill_standard_descriptors(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	if (fd >= 0)
		close(fd);
}

/* Raises the limit on open files, so that LTTng-UST's descriptors do not use up the job's. */
static void raise_fd_limit(void)
{
	rlim_t needed = sysconf(_SC_NPROCESSORS_CONF) * EFA_TP_FDS_PER_CPU;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || needed < limit.rlim_cur / 8)
		return;
	limit.rlim_cur =
		limit.rlim_max - limit.rlim_cur > needed ? limit.rlim_cur + needed : limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static bool connect_and_set_environment(struct recorder_connection *connection,
					const struct record_options *options,
					const struct launch_options *launch_options,
					const struct job_identity *job, struct errmsg *errmsg)
{
	struct environment environment;
	bool ready = environment_build(&environment, launch_options, errmsg) &&
		     connection_open(connection, options->output, job, errmsg);

	if (ready) {
		environment_set(&environment, EFA_TP_RECORDER_VARIABLE,
				connection->config.socket_name);
		if (*connection->hello_reply.text) {
			environment_set(&environment, "LTTNG_HOME", connection->hello_reply.text);
			/* From LTTng 2.14, this variable would override LTTNG_HOME. */
			unsetenv("LTTNG_UST_APP_PATH");
		}
		if (!getenv("LTTNG_UST_REGISTER_TIMEOUT"))
			environment_set(&environment, "LTTNG_UST_REGISTER_TIMEOUT",
					REGISTER_TIMEOUT_MS);
		/* The job blocks on a channel only when a snapshot has it repeat its setup. */
		if (options->settings.flight || options->settings.max_size != MAX_SIZE_NONE)
			environment_set(&environment, "LTTNG_UST_ALLOW_BLOCKING", "1");
		environment_apply(&environment);
		raise_fd_limit();
	}
	environment_free(&environment);
	return ready;
}

static bool is_termination_signal(int signal)
{
	struct sigaction action;

	return (signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
		signal == SIGXCPU) &&
	       !sigaction(signal, NULL, &action) && action.sa_handler != SIG_IGN;
}

static void send_to_recorder(const struct recorder_connection *connection,
			     struct efa_tp_message message)
{
	if (connection->fd >= 0)
		efa_tp_ipc_send(connection->fd, &message, -1);
}

/* Waits for a signal or a message. Returns true if the reply to EFA_TP_ENDED has come. */
static bool poll_once(struct recorder_connection *connection, const struct child *child,
		      int timeout_ms, struct efa_tp_message *message)
{
	struct pollfd sources[] = { { connection->fd, POLLIN, 0 },
				    { child->signal_fd, POLLIN, 0 } };

	if (poll(sources, 2, timeout_ms) <= 0 || !sources[0].revents)
		return false;
	if (!efa_tp_ipc_receive(connection->fd, message, NULL, 0)) {
		close(connection->fd);
		connection->fd = -1;
		return false;
	}
	if (message->type == EFA_TP_DATA_PATH_DIRECT &&
	    output_dir_claim_message(&connection->config.directory, "hidden", true))
		warnx("libfabric's data path direct hides packets of this job, since their CQ cannot be "
		      "followed. --force-verbs turns that path off, which changes the job's timing");
	return message->type == EFA_TP_ENDED;
}

/* Returns the command's wait status. */
static int wait_for_command(struct recorder_connection *connection, struct child *child)
{
	struct efa_tp_message message;
	int status, signal;

	for (;;) {
		while ((signal = child_next_signal(child))) {
			if (is_termination_signal(signal))
				send_to_recorder(connection,
						 (struct efa_tp_message){ .type = EFA_TP_SIGNALLED,
									  .value = signal });
			child_forward_signal(child, signal);
		}
		if (child_has_ended(child, &status))
			return status;
		poll_once(connection, child, -1, &message);
	}
}

/*
 * Waits for the reply to EFA_TP_ENDED. A launcher may kill all of a node's processes as soon as its
 * ranks are gone, so the last wrapper has to stay until the trace is complete. Returns whether this
 * wrapper should print the summary line.
 */
static bool wait_for_recorder(struct recorder_connection *connection, const struct child *child)
{
	uint64_t start = clock_now();
	struct efa_tp_message message;

	while (connection->fd >= 0) {
		bool interrupted = false;

		if (poll_once(connection, child, 1000, &message))
			return message.value;
		/* One Ctrl-C can arrive twice: from the terminal, and from a launcher. */
		for (int signal; (signal = child_next_signal(child));)
			interrupted |= signal == SIGINT && clock_now() > start + SECOND;
		if (interrupted || clock_now() > start + FINISH_TIMEOUT) {
			if (output_dir_claim_message(&connection->config.directory, "late", true))
				warnx("the trace in %s is still being written",
				      connection->config.directory.display_path);
			return false;
		}
	}
	/*
	 * The recorder's worker was killed. This call blocks until the supervisor, which holds the
	 * socket, has finished the trace.
	 */
	efa_tp_ipc_call(connection->config.socket_name,
			&(struct efa_tp_message){ .type = EFA_TP_ENDED }, true, NULL);
	return true;
}

static int run_unrecorded(const struct record_options *options,
			  struct launch_options *launch_options, const struct trace_dir *directory,
			  const struct job_identity *job, const struct errmsg *errmsg)
{
	/* With --strict every rank warns: a launcher may kill the chosen one before it has. */
	if (job->rank < 0 || options->strict ||
	    output_dir_claim_message(directory, "failed", job->is_first_on_node))
		warnx("cannot record, so %s %s: %s", options->command[0],
		      options->strict ? "does not run" : "runs untraced", errmsg->text);
	launch_options->trace = false;
	return options->strict ? EXIT_FAILURE : launch_exec(launch_options);
}

int wrapper_run(const struct record_options *options)
{
	const struct record_settings *settings = &options->settings;
	struct launch_options launch_options = { .trace = true,
						 .soft = settings->soft,
						 .force_verbs = settings->force_verbs,
						 .no_mpi_calls = settings->no_mpi_calls,
						 .events = settings->events,
						 .command = options->command };
	struct recorder_connection connection = { .config.settings = *settings };
	char *program = program_path(options->command[0]);
	struct job_identity job = job_identify();
	struct errmsg errmsg;
	struct child child;
	int status;

	/* Fail before claiming a directory, so that a mistyped command leaves none behind. */
	if (!program)
		return program_exec(options->command);
	free(program);
	fill_standard_descriptors();
	text_copy(connection.config.command, basename(options->command[0]));
	if (!connect_and_set_environment(&connection, options, &launch_options, &job, &errmsg))
		return run_unrecorded(options, &launch_options, &connection.config.directory, &job,
				      &errmsg);
	if (!child_start(&child, options->command)) {
		errmsg_set(&errmsg, "cannot start another process: %m");
		return run_unrecorded(options, &launch_options, &connection.config.directory, &job,
				      &errmsg);
	}

	status = wait_for_command(&connection, &child);
	send_to_recorder(&connection, (struct efa_tp_message){ .type = EFA_TP_ENDED,
							       .pid = child.pid,
							       .rank = job.rank,
							       .value = status });
	if (wait_for_recorder(&connection, &child))
		summary_print(&connection.config, options->command[0]);
	return child_propagate_status(status);
}
