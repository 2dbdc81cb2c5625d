/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes the trace of an invented job, and prints as JSON what a reader must find in it. */

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generate.h"

#define EXIT_USAGE 2
#define RANKS_MAX 1000000
#define ROUNDS_MAX 100000000
#define PEERS_MAX 65534 /* address handles have 16 bits */
#define EAGER_MAX 8192	/* the model knows no other protocol */
#define SKEW_MAX 3600000000000

static _Noreturn void usage(void)
{
	fputs("usage: generate DIRECTORY --pattern halo|alltoall|ring --ranks N --hosts H --rounds R\n"
	      "                [--bytes B] [--straggler RANK] [--skew NS] [--level ops|packets]\n"
	      "\n"
	      "In each round a rank computes, and then sends to 4 neighbours (halo), to all others,\n"
	      "or to the next (ring). DIRECTORY must be new.\n"
	      "  --bytes      of each message, at most 8192; 1024 by default\n"
	      "  --straggler  this rank computes 5 times as long\n"
	      "  --skew       the last host's clock is so far ahead of the first's, with the others\n"
	      "               evenly between\n"
	      "  --level      as for efa-trace record; packets by default\n",
	      stderr);
	exit(EXIT_USAGE);
}

static uint64_t number(const char *option, uint64_t least, uint64_t most)
{
	char *end;
	uint64_t value = strtoull(optarg, &end, 10);

	if (!isdigit((unsigned char)*optarg) || *end || value < least || value > most)
		errx(EXIT_USAGE, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		     option, least, most, optarg);
	return value;
}

static int choice(const char *const *names)
{
	for (int i = 0; names[i]; i++)
		if (!strcmp(optarg, names[i]))
			return i;
	usage();
}

static const char *parse(int argc, char **argv, struct job *job)
{
	static const char *const patterns[] = { "halo", "alltoall", "ring", NULL };
	static const char *const levels[] = { "ops", "packets", NULL };
	static const struct option options[] = {
		{ "pattern", required_argument, NULL, 'p' },
		{ "ranks", required_argument, NULL, 'n' },
		{ "hosts", required_argument, NULL, 'h' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "bytes", required_argument, NULL, 'b' },
		{ "straggler", required_argument, NULL, 's' },
		{ "skew", required_argument, NULL, 'k' },
		{ "level", required_argument, NULL, 'l' },
		{ 0 },
	};
	int option, pattern = -1;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'p':
			pattern = choice(patterns);
			break;
		case 'n':
			job->ranks = number("ranks", 2, RANKS_MAX);
			break;
		case 'h':
			job->hosts = number("hosts", 1, RANKS_MAX);
			break;
		case 'r':
			job->rounds = number("rounds", 1, ROUNDS_MAX);
			break;
		case 'b':
			job->bytes = number("bytes", 0, EAGER_MAX);
			break;
		case 's':
			job->straggler = number("straggler", 0, RANKS_MAX);
			break;
		case 'k':
			job->skew = number("skew", 0, SKEW_MAX);
			break;
		case 'l':
			job->has_packets = choice(levels);
			break;
		default:
			usage();
		}
	}
	if (optind != argc - 1 || pattern < 0 || !job->ranks || !job->hosts || !job->rounds)
		usage();
	job->pattern = pattern;
	if (job->hosts > job->ranks)
		errx(EXIT_USAGE, "each host needs a rank; give fewer --hosts");
	if (job->straggler >= job->ranks)
		errx(EXIT_USAGE, "--straggler takes a rank from 0 to %" PRIu32, job->ranks - 1);
	if (job->pattern == ALLTOALL && job->ranks - 1 > PEERS_MAX)
		errx(EXIT_USAGE, "a NIC has at most %d peers; give fewer --ranks", PEERS_MAX);
	return argv[optind];
}

int main(int argc, char **argv)
{
	struct job job = { .bytes = 1024, .straggler = -1, .has_packets = true };
	const char *directory = parse(argc, argv, &job);
	uint64_t events, messages;

	if (mkdir(directory, 0777) || chdir(directory))
		err(EXIT_FAILURE, "cannot create %s", directory);
	plan_job(&job);
	events = write_job(&job);
	messages = (uint64_t)job.ranks * job.links * job.rounds;
	printf("{\"ranks\": %" PRIu32 ", \"hosts\": %" PRIu32 ", \"events\": %" PRIu64
	       ", \"messages\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"straggler\": ",
	       job.ranks, job.hosts, events, messages, messages * job.bytes);
	if (job.straggler < 0)
		puts("null}");
	else
		printf("%" PRId64 "}\n", job.straggler);
	free(job.begins);
	free(job.shifts);
	return 0;
}
