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
#define TRANSFER_MAX (64 << 20)
#define SKEW_MAX 3600000000000

static _Noreturn void usage(void)
{
	fputs("usage: generate DIRECTORY --pattern halo|alltoall|ring|nccl --ranks N --hosts H --rounds R\n"
	      "                [--bytes B] [--straggler RANK] [--skew NS] [--level ops|packets]\n"
	      "                [--rails N] [--stopped RANK]\n"
	      "\n"
	      "In each round a rank computes, and then sends to 4 neighbours (halo), to all others,\n"
	      "or to the next (ring). Those use Open MPI's tags. nccl is a ring with the RDMA protocol\n"
	      "of aws-ofi-nccl. DIRECTORY must be new.\n"
	      "  --bytes      of each message, at most 8192; 1024 by default. With nccl, a multiple of\n"
	      "               128 KiB for each rail; one such by default\n"
	      "  --rails      with nccl, the NICs of a rank, at most 4; 2 by default\n"
	      "  --stopped    with nccl, this rank stops after the last round, and the job hangs for 8 s\n"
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

/* The valid sizes depend on the pattern. `bytes` is the option's argument, or NULL. */
static void settle_traffic(struct job *job, char *bytes)
{
	optarg = bytes;
	if (job->pattern != NCCL) {
		if (job->rails || job->stopped >= 0)
			errx(EXIT_USAGE, "--rails and --stopped need --pattern nccl");
		job->bytes = bytes ? number("bytes", 0, EAGER_MAX) : 1024;
		return;
	}
	job->rails = job->rails ?: 2;
	job->bytes = bytes ? number("bytes", 1, TRANSFER_MAX) : job->rails * STRIPE_MIN;
	if (job->bytes % (job->rails * STRIPE_MIN))
		errx(EXIT_USAGE, "--bytes takes a multiple of %" PRIu32, job->rails * STRIPE_MIN);
	if (job->stopped >= job->ranks)
		errx(EXIT_USAGE, "--stopped takes a rank from 0 to %" PRIu32, job->ranks - 1);
}

static const char *parse(int argc, char **argv, struct job *job)
{
	static const char *const patterns[] = { "halo", "alltoall", "ring", "nccl", NULL };
	static const char *const levels[] = { "ops", "packets", NULL };
	static const struct option options[] = {
		{ "pattern", required_argument, NULL, 'p' },
		{ "ranks", required_argument, NULL, 'n' },
		{ "hosts", required_argument, NULL, 'h' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "bytes", required_argument, NULL, 'b' },
		{ "straggler", required_argument, NULL, 's' },
		{ "stopped", required_argument, NULL, 't' },
		{ "rails", required_argument, NULL, 'a' },
		{ "skew", required_argument, NULL, 'k' },
		{ "level", required_argument, NULL, 'l' },
		{ 0 },
	};
	int option, pattern = -1;
	char *bytes = NULL;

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
			bytes = optarg;
			break;
		case 's':
			job->straggler = number("straggler", 0, RANKS_MAX);
			break;
		case 't':
			job->stopped = number("stopped", 0, RANKS_MAX);
			break;
		case 'a':
			job->rails = number("rails", 1, RAILS_MAX);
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
	settle_traffic(job, bytes);
	if (job->hosts > job->ranks)
		errx(EXIT_USAGE, "each host needs a rank; give fewer --hosts");
	if (job->straggler >= job->ranks)
		errx(EXIT_USAGE, "--straggler takes a rank from 0 to %" PRIu32, job->ranks - 1);
	if (job->pattern == ALLTOALL && job->ranks - 1 > PEERS_MAX)
		errx(EXIT_USAGE, "a NIC has at most %d peers; give fewer --ranks", PEERS_MAX);
	return argv[optind];
}

static void print_rank(const char *key, int64_t rank)
{
	if (rank < 0)
		printf(", \"%s\": null", key);
	else
		printf(", \"%s\": %" PRId64, key, rank);
}

int main(int argc, char **argv)
{
	struct job job = { .straggler = -1, .stopped = -1, .has_packets = true };
	const char *directory = parse(argc, argv, &job);
	uint64_t events, messages;

	if (mkdir(directory, 0777) || chdir(directory))
		err(EXIT_FAILURE, "cannot create %s", directory);
	plan_job(&job);
	events = write_job(&job);
	messages = (uint64_t)job.ranks * job.links * job.rounds;
	for (uint32_t rank = 0; job.stopped >= 0 && rank < job.ranks; rank++)
		messages += nccl_sends(&job, rank, job.rounds);
	printf("{\"ranks\": %" PRIu32 ", \"hosts\": %" PRIu32 ", \"events\": %" PRIu64
	       ", \"%s\": %" PRIu64 ", \"bytes\": %" PRIu64,
	       job.ranks, job.hosts, events, job.pattern == NCCL ? "transfers" : "messages",
	       messages, messages * job.bytes);
	print_rank("straggler", job.straggler);
	print_rank("stopped", job.stopped);
	puts("}");
	free(job.begins);
	free(job.shifts);
	return 0;
}
