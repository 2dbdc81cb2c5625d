/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: serial_mpi DIRECTORY ROUNDS
 *
 * The MPI counterpart of serial.c, with the same log. The log identifies a call only by its times,
 * and not by a number. In half of the rounds all messages have one size, so only their order tells
 * them apart.
 */

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MESSAGES 24
#define BUFFER_SIZE 1500000

struct call {
	int peer, tag, len;
	uint64_t serial, before, after;
	char *buffer;
};

static unsigned short common_rng[3] = { 1, 2, 3 }, own_rng[3];
static struct call sends[MESSAGES], receives[MESSAGES];
static int rank, ranks;
static FILE *out;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void log_message(const char *side, const struct call *call)
{
	fprintf(out, "%s,%d,%" PRIu64 ",0,%d,%" PRIu64 ",%" PRIu64 "\n", side, getpid(),
		call->serial, call->len, call->before, call->after);
}

static void plan_round(int round, int *send_count, int *receive_count)
{
	static const int sizes[] = { 8, 8, 2000, 2000, 20000, 100000, 1100000 };
	static uint64_t serial;

	for (int i = 0; i < MESSAGES; i++) {
		int from = nrand48(common_rng) % ranks,
		    to = (from + 1 + nrand48(common_rng) % (ranks - 1)) % ranks;
		int tag = nrand48(common_rng) % 3,
		    len = sizes[nrand48(common_rng) % 7] + nrand48(common_rng) % 2000;
		struct call *call = from == rank ? &sends[(*send_count)++] :
				    to == rank	 ? &receives[(*receive_count)++] :
						   NULL;

		serial++;
		if (call)
			*call = (struct call){ from == rank ? to : from, tag, round & 4 ? 64 : len,
					       serial,
					       .buffer = call->buffer ?: malloc(BUFFER_SIZE) };
	}
}

static void run_round(int round)
{
	int send_count = 0, receive_count = 0, count = 0;
	MPI_Request requests[MESSAGES];
	MPI_Status statuses[MESSAGES];

	plan_round(round, &send_count, &receive_count);
	for (int sent = 0, posted = 0; sent < send_count || posted < receive_count; count++) {
		int is_send =
			posted == receive_count || (sent < send_count && nrand48(own_rng) % 2);
		struct call *call = is_send ? &sends[sent++] : &receives[posted++];

		memcpy(call->buffer, &call->serial, sizeof(call->serial));
		call->before = now();
		if (is_send)
			MPI_Isend(call->buffer, call->len, MPI_BYTE, call->peer, call->tag,
				  MPI_COMM_WORLD, &requests[receive_count + sent - 1]);
		else
			MPI_Irecv(call->buffer, BUFFER_SIZE, MPI_BYTE,
				  round & 1 ? MPI_ANY_SOURCE : call->peer,
				  round & 2 ? MPI_ANY_TAG : call->tag, MPI_COMM_WORLD,
				  &requests[posted - 1]);
		call->after = now();
	}
	MPI_Waitall(count, requests, statuses);
	for (int i = 0; i < send_count; i++)
		log_message("send", &sends[i]);
	for (int i = 0; i < receive_count; i++) {
		memcpy(&receives[i].serial, receives[i].buffer, sizeof(uint64_t));
		MPI_Get_count(&statuses[i], MPI_BYTE, &receives[i].len);
		log_message("recv", &receives[i]);
	}
	MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
	char path[4096];

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	snprintf(path, sizeof(path), "%s/%d.log", argv[1], rank);
	out = fopen(path, "w");
	if (!out)
		return EXIT_FAILURE;
	own_rng[1] = rank;
	for (int round = 0; round < strtol(argv[2], NULL, 10); round++)
		run_round(round);
	MPI_Finalize();
	return fclose(out) ? EXIT_FAILURE : 0;
}
