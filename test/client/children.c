/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Scenarios with forked children: some use libfabric, and others could be harmed by a tracer. */

#include "client.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define FILES 64
#define CANCELLED 10000
#define SPAWNED 30

static void reap(pid_t child)
{
	int status;

	require(child > 0 && waitpid(child, &status, 0) == child && !status);
}

/*
 * Each process forks. The children exchange messages on new endpoints, and then the parents go on.
 */
void run_fork(void)
{
	struct resources res = { .caps = FI_MSG }, child_res = { .caps = FI_MSG };
	pid_t child;

	resources_open(&res);
	round_trip(&res, 64, 1);
	barrier(&res);
	child = fork();
	if (!child) {
		resources_open(&child_res);
		round_trip(&child_res, 128, 2);
		resources_close(&child_res);
		_exit(0);
	}
	reap(child);
	round_trip(&res, 256, 3);
	resources_close(&res);
}

/*
 * rdma-core's fork safety unmaps registered pages in a child, including any other data in those
 * pages.
 */
static void exec_without_registered_pages(const struct resources *res)
{
	static void *fillers[20000];
	uintptr_t page = getpagesize(), start;
	struct fid_mr *mr;
	char *buffer;
	pid_t child;

	/*
	 * Fill the heap's holes, so that the registration's allocations come right after the
	 * buffer.
	 */
	for (size_t i = 0; i < length_of(fillers); i++)
		fillers[i] = malloc(16);
	buffer = malloc(3 * page);
	check(fi_mr_reg(res->domain, buffer, 3 * page, FI_SEND, 0, 8, 0, &mr, NULL));
	start = ((uintptr_t)buffer + page) & -page;
	madvise((void *)start, 4 * page, MADV_DONTFORK);
	child = fork();
	if (!child)
		_exit(execle("/bin/true", "true", NULL, (char *[]){ NULL }));
	madvise((void *)start, 4 * page, MADV_DOFORK);
	reap(child);
	check(fi_close(&mr->fid));
	free(buffer);
	for (size_t i = 0; i < length_of(fillers); i++)
		free(fillers[i]);
}

/* unshare() and setns() fail in a process that has more than one thread. */
static void check_child_has_one_thread(void)
{
	pid_t child = fork();
	struct stat tasks;

	if (!child)
		_exit(stat("/proc/self/task", &tasks) || tasks.st_nlink != 3);
	reap(child);
}

/* Closes all descriptors from 3, and reuses their numbers for the file CALL_LOG.RANK. */
static void replace_descriptors(FILE *files[FILES])
{
	char path[4096];

	closefrom(3);
	snprintf(path, sizeof(path), "%s.%d", options.call_log, rank);
	for (int i = 0; i < FILES; i++)
		require((files[i] = fopen(path, "a")));
}

static void write_to(FILE *files[FILES])
{
	for (int i = 0; i < FILES; i++)
		check(fputs("mine\n", files[i]));
}

/* Forks a child that opens a domain, and that still runs after the LTTng session has ended. */
static void become_daemon(const struct resources *res)
{
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	pid_t child = fork();
	FILE *files[FILES];

	if (child) {
		reap(child);
		return;
	}
	replace_descriptors(files);
	check(fi_fabric(res->info->fabric_attr, &fabric, NULL));
	check(fi_domain(fabric, res->info, &domain, NULL));
	pause_at("stopped");
	write_to(files);
	_exit(fflush(NULL));
}

void run_children(void)
{
	struct resources res = { .caps = FI_MSG };

	resources_open(&res);
	round_trip(&res, 64, 1);
	barrier(&res);
	exec_without_registered_pages(&res);
	check_child_has_one_thread();
	become_daemon(&res);
	round_trip(&res, 128, 2);
	resources_close(&res);
}

static void receive_and_cancel(const struct resources *res)
{
	struct fi_cq_err_entry error = { 0 };
	struct fi_context2 context;

	check(fi_recv(res->ep, res->buffer, 64, res->desc, FI_ADDR_UNSPEC, &context));
	check(fi_cancel(&res->ep->fid, &context));
	check(fi_cq_readerr(res->cq, &error, 0));
}

/*
 * A child uses the inherited endpoint for megabytes of events, and leaves its buffered output for
 * exit() to flush.
 */
void run_inherit(void)
{
	struct resources res = { .caps = FI_MSG };
	FILE *files[FILES];
	pid_t child;

	resources_open(&res);
	round_trip(&res, 64, 1);
	barrier(&res);
	child = fork();
	if (!child) {
		replace_descriptors(files);
		for (int i = 0; i < CANCELLED; i++)
			receive_and_cancel(&res);
		write_to(files);
		exit(0);
	}
	reap(child);
	resources_close(&res);
}

static atomic_bool forks_done;

static void *unmap_nothing(void *unused)
{
	while (!forks_done)
		munmap(NULL, 0);
	return unused;
}

/*
 * Forks while another thread calls munmap(). libfabric's MR cache takes a lock in each munmap(), so
 * a child may inherit that lock while it is held.
 */
void run_spawn(void)
{
	struct resources res = { .caps = FI_MSG, .cached = true };
	pthread_t thread;

	resources_open(&res);
	require(!pthread_create(&thread, NULL, unmap_nothing, NULL));
	for (int i = 0; i < SPAWNED; i++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		reap(child);
	}
	forks_done = true;
	require(!pthread_join(thread, NULL));
	result("%d children", SPAWNED);
	resources_close(&res);
}
