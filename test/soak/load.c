/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: load [-el] ROUNDS [FILE]
 *
 * Sends messages between two endpoints of one process, and checks their payloads. So it never waits
 * for another process to get a CPU. Each round has the same messages and prints the same line. The
 * upper half of a message's tag is the number of its round, from 0.
 *
 * It runs ROUNDS rounds, and more for as long as FILE exists. With -e, each round has new
 * endpoints, and a line is added to the file heap.PID between rounds. With -l, it leaks on purpose.
 */

#include <inttypes.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#define ROUND 10000
#define WINDOW 50
#define WORDS_MAX 32768

#define check(call) checked(call, #call)

struct endpoint {
	struct fid_av *av;
	struct fid_ep *ep;
	fi_addr_t peer;
};

struct slot {
	struct fi_context2 sending, receiving;
	uint64_t out[WORDS_MAX], in[WORDS_MAX];
};

static struct fi_info *info;
static struct fid_domain *domain;
static struct fid_cq *cq;
static struct endpoint endpoints[2];
static struct slot slots[WINDOW];

/* The state of the current round. */
static uint64_t first_tag, completions, bytes, digest;

static long checked(long result, const char *what)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "load: %s: %s\n", what, fi_strerror(-result));
	exit(EXIT_FAILURE);
}

/* Nearly all messages fit one packet. The others use the medium and the long protocol. */
static size_t words_of(uint64_t message)
{
	return message % 5000 == 1 ? WORDS_MAX : message % 1000 == 2 ? 2500 : 1 + message % 16;
}

static uint64_t word_of(uint64_t message, size_t at)
{
	return (message * WORDS_MAX + at + 1) * 0x9E3779B97F4A7C15;
}

static void check_message(const struct fi_cq_tagged_entry *entry)
{
	uint64_t message = entry->tag - first_tag, *in = slots[message % WINDOW].in;
	size_t words = words_of(message);
	bool right = entry->len == words * sizeof(*in);

	for (size_t at = 0; at < words; at++) {
		right &= in[at] == word_of(message, at);
		digest += in[at] ^ at;
	}
	checked(right ? 0 : -FI_EIO, "a message has changed");
	bytes += entry->len;
}

static void progress(void)
{
	struct fi_cq_tagged_entry entries[WINDOW];
	ssize_t count = fi_cq_read(cq, entries, WINDOW);

	if (count == -FI_EAGAIN)
		return;
	completions += checked(count, "fi_cq_read");
	for (ssize_t i = 0; i < count; i++)
		if (entries[i].flags & FI_RECV)
			check_message(&entries[i]);
}

static void post(uint64_t message, void *desc)
{
	const struct endpoint *from = &endpoints[message % 2], *to = &endpoints[!(message % 2)];
	struct slot *slot = &slots[message % WINDOW];
	size_t words = words_of(message), len = words * sizeof(uint64_t);
	ssize_t ret;

	for (size_t at = 0; at < words; at++)
		slot->out[at] = word_of(message, at);
	while ((ret = fi_trecv(to->ep, slot->in, len, desc, FI_ADDR_UNSPEC, first_tag + message, 0,
			       &slot->receiving)) == -FI_EAGAIN)
		progress();
	checked(ret, "fi_trecv");
	while ((ret = fi_tsend(from->ep, slot->out, len, desc, from->peer, first_tag + message,
			       &slot->sending)) == -FI_EAGAIN)
		progress();
	checked(ret, "fi_tsend");
}

static void run_round(uint64_t round)
{
	struct fid_mr *mr;

	first_tag = round << 32;
	completions = bytes = digest = 0;
	check(fi_mr_reg(domain, slots, sizeof(slots), FI_SEND | FI_RECV, 0, 0, 0, &mr, NULL));
	for (uint64_t message = 0; message < ROUND;) {
		for (int i = 0; i < WINDOW; i++)
			post(message++, fi_mr_desc(mr));
		while (completions < 2 * message)
			progress();
	}
	check(fi_close(&mr->fid));
	dprintf(STDOUT_FILENO, "%d messages, %" PRIu64 " bytes, digest %" PRIx64 "\n", ROUND, bytes,
		digest);
}

static void open_endpoints(void)
{
	for (struct endpoint *endpoint = endpoints; endpoint < endpoints + 2; endpoint++) {
		check(fi_av_open(domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &endpoint->av,
				 NULL));
		check(fi_endpoint(domain, info, &endpoint->ep, NULL));
		check(fi_ep_bind(endpoint->ep, &endpoint->av->fid, 0));
		check(fi_ep_bind(endpoint->ep, &cq->fid, FI_TRANSMIT | FI_RECV));
		check(fi_enable(endpoint->ep));
	}
	for (int i = 0; i < 2; i++) {
		char name[256];

		check(fi_getname(&endpoints[!i].ep->fid, name, &(size_t){ sizeof(name) }));
		check(fi_av_insert(endpoints[i].av, name, 1, &endpoints[i].peer, 0, NULL) - 1);
	}
	/* The EFA provider posts its own receive buffers at the first poll. */
	progress();
}

static void close_endpoints(void)
{
	for (struct endpoint *endpoint = endpoints; endpoint < endpoints + 2; endpoint++) {
		check(fi_close(&endpoint->ep->fid));
		check(fi_close(&endpoint->av->fid));
	}
}

static void find_provider(void)
{
	struct fi_info *hints = fi_allocinfo();

	checked(hints ? 0 : -FI_ENOMEM, "fi_allocinfo");
	/* Otherwise, traffic within one node never reaches the device. */
	setenv("FI_EFA_ENABLE_SHM_TRANSFER", "0", 1);
	hints->caps = FI_TAGGED;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->fabric_attr->prov_name = strdup("efa");
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	check(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info));
	fi_freeinfo(hints);
}

/*
 * Leaks a page of private memory, which is under half a byte for each message of a round. Also
 * leaks a shared page, a descriptor, and 512 bytes from malloc().
 */
static void leak(void)
{
	static void *volatile block;
	char *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *shared = mmap(NULL, 4096, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	block = malloc(512);
	if (!block || page == MAP_FAILED || shared == MAP_FAILED || dup(STDOUT_FILENO) < 0)
		checked(-FI_ENOMEM, "no more to leak");
	*page = 1;
}

/*
 * Writes the KiB of private memory, and the bytes that malloc() has handed out. With no endpoint
 * open and the heap trimmed, neither depends on libfabric's buffers.
 */
static void log_heap(void)
{
	static FILE *log_file;
	long kib, total = 0;
	struct mallinfo2 heap;
	char text[256];
	FILE *status;

	if (!log_file) {
		snprintf(text, sizeof(text), "heap.%d", getpid());
		log_file = fopen(text, "w");
	}
	malloc_trim(0);
	heap = mallinfo2();
	status = fopen("/proc/self/status", "r");
	checked(log_file && status ? 0 : -FI_EIO, "cannot log the size of the heap");
	while (fgets(text, sizeof(text), status))
		if (sscanf(text, "RssAnon: %ld", &kib) == 1 ||
		    sscanf(text, "VmSwap: %ld", &kib) == 1)
			total += kib;
	fclose(status);
	fprintf(log_file, "%ld %zu\n", total, heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
	bool leaky = false, reopen = false;
	struct fid_fabric *fabric;
	const char *hold;
	long rounds;
	int option;

	while ((option = getopt(argc, argv, "el")) == 'e' || option == 'l')
		*(option == 'e' ? &reopen : &leaky) = true;
	rounds = option == -1 && optind < argc ? strtol(argv[optind], NULL, 10) : 0;
	if (rounds < 1) {
		fputs("Usage: load [-el] ROUNDS [FILE]\n", stderr);
		return 2;
	}
	hold = argv[optind + 1];
	find_provider();
	check(fi_fabric(info->fabric_attr, &fabric, NULL));
	check(fi_domain(fabric, info, &domain, NULL));
	check(fi_cq_open(domain, &(struct fi_cq_attr){ .format = FI_CQ_FORMAT_TAGGED }, &cq, NULL));
	open_endpoints();
	for (long round = 0; round < rounds || (hold && !access(hold, F_OK)); round++) {
		if (round && reopen) {
			close_endpoints();
			log_heap();
			open_endpoints();
		}
		run_round(round);
		if (leaky)
			leak();
	}
	close_endpoints();
	check(fi_close(&cq->fid));
	check(fi_close(&domain->fid));
	check(fi_close(&fabric->fid));
	fi_freeinfo(info);
	dprintf(STDOUT_FILENO, "done\n");
	return 0;
}
