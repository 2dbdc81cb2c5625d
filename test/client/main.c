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
int me;

static int other;

static const struct scenario {
	const char *name;
	void (*play)(void);
} scenarios[] = {
	{ "messages", play_messages },	 { "rma", play_rma },
	{ "atomics", play_atomics },	 { "stripes", play_stripes },
	{ "matching", play_matching },	 { "counters", play_counters },
	{ "threads", play_threads },	 { "reopen", play_reopen },
	{ "fork", play_fork },		 { "late", play_late },
	{ "waits", play_waits },	 { "unreachable", play_unreachable },
	{ "silenced", play_silenced },	 { "killed", play_killed },
	{ "limits", play_limits },	 { "churn", play_churn },
	{ "hang", play_hang },		 { "steady", play_steady },
	{ "children", play_children },	 { "no-context", play_no_context },
	{ "crowd", play_crowd },	 { "flood", play_flood },
	{ "mishap", play_mishap },	 { "heir", play_heir },
	{ "spawn", play_spawn },	 { "peeks", play_peeks },
	{ "slow-call", play_slow_call },
};

void die(const char *file, int line, const char *what, long error)
{
	fprintf(stderr, "%s:%d: process %d: %s: %s\n", file, line, me, what,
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
	dprintf(STDOUT_FILENO, "%d: %s\n", me, text);
}

void exchange(struct link *link, const void *ours, void *theirs, size_t size)
{
	ssize_t got;

	require(send(other, ours, size, MSG_NOSIGNAL) == (ssize_t)size);
	while ((got = recv(other, theirs, size, link ? MSG_DONTWAIT : 0)) < 0 && errno == EAGAIN)
		progress(link);
	require(got == (ssize_t)size);
}

void meet(struct link *link)
{
	char byte = 0;

	exchange(link, &byte, &byte, 1);
}

bool signalled(const char *name)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s.%s", options.journal, name);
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
		options.journal = argv[optind + 1];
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
		fputs("Usage: client [-p PROVIDER] [-f FABRIC] [-q CQ-FORMAT] [-dbrlu] SCENARIO JOURNAL\n",
		      stderr);
		return 2;
	}
	require(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
	child = fork();
	require(child >= 0);
	me = !child;
	other = ends[me];
	close(ends[!me]);
	if (me) {
		const char *faults = getenv("PEER_FAULTS");

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (faults)
			setenv("EFA_SOFT_FAULTS", faults, 1);
	}
	journal_open();
	scenario->play();
	if (me)
		return 0;
	require(waitpid(child, &status, 0) == child);
	require(status == (scenario->play == play_killed ? SIGKILL : 0));
	return 0;
}
