/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Options, the two processes, and the socket between them. */

#include "client.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

struct options options = { .provider = "efa", .type = FI_EP_RDM, .format = FI_CQ_FORMAT_TAGGED };
int rank;

static int socket_fd;

static const struct scenario {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	{ "messages", run_messages },
	{ "rma", run_rma },
	{ "atomics", run_atomics },
	{ "stripes", run_stripes },
	{ "matching", run_matching },
	{ "counters", run_counters },
	{ "threads", run_threads },
	{ "reopen", run_reopen },
	{ "fork", run_fork },
	{ "late", run_late },
	{ "waits", run_waits },
	{ "unreachable", run_unreachable },
	{ "silenced", run_silenced },
	{ "killed", run_killed },
	{ "limits", run_limits },
	{ "churn", run_churn },
	{ "hang", run_hang },
	{ "standing", run_standing },
	{ "steady", run_steady },
	{ "children", run_children },
	{ "no-context", run_no_context },
	{ "many-peers", run_many_peers },
	{ "flood", run_flood },
	{ "truncation", run_truncation },
	{ "inherit", run_inherit },
	{ "spawn", run_spawn },
	{ "peeks", run_peeks },
	{ "slow-call", run_slow_call },
};

void die(const char *file, int line, const char *what, long error)
{
	fprintf(stderr, "%s:%d: process %d: %s: %s\n", file, line, rank, what,
		error ? fi_strerror(-error) : "not true");
	_exit(EXIT_FAILURE);
}

void result(const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dprintf(STDOUT_FILENO, "%d: %s\n", rank, text);
}

void exchange(struct resources *res, const void *ours, void *theirs, size_t size)
{
	ssize_t got;

	require(send(socket_fd, ours, size, MSG_NOSIGNAL) == (ssize_t)size);
	while ((got = recv(socket_fd, theirs, size, res ? MSG_DONTWAIT : 0)) < 0 && errno == EAGAIN)
		progress(res);
	require(got == (ssize_t)size);
}

void barrier(struct resources *res)
{
	char byte = 0;

	exchange(res, &byte, &byte, 1);
}

bool signalled(const char *name)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s.%s", options.call_log, name);
	return !access(path, F_OK);
}

void pause_at(const char *name)
{
	result("%s", name);
	while (!signalled(name))
		usleep(10000);
}

static const struct scenario *parse(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "p:f:q:dbrlu")) != -1;) {
		if (option == 'p' && optarg)
			options.provider = optarg;
		if (option == 'f')
			options.fabric = optarg;
		if (option == 'q' && optarg)
			options.format = strtol(optarg, NULL, 10);
		if (option == 'd')
			options.type = FI_EP_DGRAM;
		options.block |= option == 'b';
		options.from |= option == 'r';
		options.user_id |= option == 'u';
		options.plain |= option == 'l';
		if (option == '?')
			return NULL;
	}
	if (!options.fabric && !strcmp(options.provider, "efa"))
		options.fabric = "efa";
	for (size_t i = 0; optind + 2 == argc && i < length_of(scenarios); i++) {
		options.call_log = argv[optind + 1];
		if (!strcmp(argv[optind], scenarios[i].name))
			return &scenarios[i];
	}
	return NULL;
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = parse(argc, argv);
	int ends[2], status;
	pid_t child;

	if (!scenario) {
		fputs("Usage: client [-p PROVIDER] [-f FABRIC] [-q CQ-FORMAT] [-dbrlu] SCENARIO CALL_LOG\n",
		      stderr);
		return 2;
	}
	require(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
	child = fork();
	require(child >= 0);
	rank = !child;
	socket_fd = ends[rank];
	close(ends[!rank]);
	if (rank) {
		const char *faults = getenv("PEER_FAULTS");

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (faults)
			setenv("EFA_SOFT_FAULTS", faults, 1);
	}
	call_log_open();
	scenario->run();
	if (rank)
		return 0;
	require(waitpid(child, &status, 0) == child);
	require(status == (scenario->run == run_killed ? SIGKILL : 0));
	return 0;
}
