/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * NIXL's libfabric engine. In each step, every rank but 0 reads a request's descriptors from rank 0
 * or writes them to it, and then sends it one notification. Rank 0 only polls.
 */

#include <unistd.h>

#include "rails.h"

#define TARGET 0
#define STANDING_RECEIVES 1024
#define CONTROL_BUFFERS 4096
#define CONTROL_BYTES 8192
#define HANDSHAKE_BYTES 417
#define NOTIFICATION_BYTES 26
#define STRIPING_MIN (128 << 10)
/* This many writes in a row go to one rail, and all but the last have FI_MORE. */
#define WRITE_BATCH 16

/* The low four bits of the immediate data. */
enum message_type {
	NOTIFICATION = 2,
	TRANSFER = 4,
	HANDSHAKE = 8
};

static struct endpoint endpoints[RAILS_MAX];
static struct pool pools[RAILS_MAX];
static struct standing_recv *control_source;
static struct region *region;
static fi_addr_t addresses[RANKS_MAX][RAILS_MAX];
static int handshakes, notifications, pending;
/* The writes with immediate data that the target has been notified of, less those that it has seen.
 */
static int missing_writes;
static unsigned int request_id;

static uint64_t immediate_data(enum message_type type, unsigned int seq)
{
	return type | (type == HANDSHAKE ? 0 : job.rank) << 4 | (request_id & 0xffff) << 12 |
	       (uint64_t)(seq & 0xf) << 28;
}

static void on_control(const struct completion *entry)
{
	struct standing_recv *recv = entry->owner;

	handshakes += (entry->data & 0xf) == HANDSHAKE;
	notifications += (entry->data & 0xf) == NOTIFICATION;
	missing_writes += *(int *)recv->buffer;
	standing_recv_post(recv, 0);
}

static void on_remote_write(const struct completion *entry)
{
	missing_writes--;
}

static void on_completion(const struct completion *entry)
{
	pending--;
	free(entry->owner);
}

static struct op *create_op(void)
{
	struct op *op = allocate(sizeof(*op));

	*op = (struct op){ .on_completion = on_completion, .owner = op };
	pending++;
	return op;
}

static void send_control(int peer, enum message_type type, size_t len, int writes)
{
	struct op *op = create_op();

	*(int *)control_source->buffer = writes;
	submit(fi_senddata(endpoints[0].ep, control_source->buffer, len,
			   region_desc(control_source->region, 0), immediate_data(type, 0),
			   addresses[peer][0], op));
}

static void await_completions(void)
{
	end_pass(true, false);
	while (pending)
		end_pass(rails_poll(), false);
}

/* Every rank's buffer has the same layout: a block for each descriptor of each rank. */
static size_t offset_of(int rank, int descriptor)
{
	return ((size_t)rank * job.chunks + descriptor) * job.size_max;
}

static void insert_agent(int rank)
{
	for (int rail = 0; rail < job.rails; rail++)
		addresses[rank][rail] =
			endpoint_insert(&endpoints[rail], shared->agents[rank].names[rail]);
}

static void open_agent(void)
{
	struct agent_metadata *own = &shared->agents[job.rank];

	rails_open(&(struct rails_config){ "efa", FI_MSG | FI_RMA, 16, on_remote_write });
	for (int rail = 0; rail < job.rails; rail++) {
		endpoint_open(&endpoints[rail], rail);
		memcpy(own->names[rail], endpoints[rail].name, NAME_SIZE);
		pools[rail] = (struct pool){ .len = CONTROL_BYTES,
					     .initial = CONTROL_BUFFERS,
					     .access = MESSAGE_ACCESS,
					     .rail = rail,
					     .on_message = on_control };
		pool_open(&pools[rail]);
		pool_post(&pools[rail], &endpoints[rail], STANDING_RECEIVES, false);
		request_id += STANDING_RECEIVES;
	}
	control_source = pool_take(&pools[0], &endpoints[0]);
	insert_agent(job.rank);
	region = region_open(NULL, offset_of(job.ranks, 0), REMOTE_ACCESS);
	own->address = (uintptr_t)region->buffer;
	for (int rail = 0; rail < job.rails; rail++)
		own->keys[rail] = region_key(region, rail);
}

static void connect_agents(void)
{
	int peers = 0;

	await_ranks();
	for (int rank = 0; rank < job.ranks; rank++) {
		if ((rank == TARGET) == (job.rank == TARGET))
			continue;
		insert_agent(rank);
		request_id++;
		send_control(rank, HANDSHAKE, HANDSHAKE_BYTES, 0);
		peers++;
	}
	while (pending || handshakes < peers)
		if (!rails_poll())
			relax();
}

static void post_part(int rail, size_t offset, size_t len, uint64_t flags)
{
	static unsigned int seq;
	const struct agent_metadata *target = &shared->agents[TARGET];
	struct fi_msg_rma message = {
		.msg_iov = &(struct iovec){ region->buffer + offset, len },
		.desc = &(void *){ region_desc(region, rail) },
		.iov_count = 1,
		.addr = addresses[TARGET][rail],
		.rma_iov =
			&(struct fi_rma_iov){ target->address + offset, len, target->keys[rail] },
		.rma_iov_count = 1,
		.context = create_op(),
		.data = immediate_data(TRANSFER, seq++),
	};

	if (job.protocol == NIXL_READ)
		submit(fi_readmsg(endpoints[rail].ep, &message, 0));
	else
		submit(fi_writemsg(endpoints[rail].ep, &message,
				   flags | (job.protocol == NIXL_WRITE ? FI_REMOTE_CQ_DATA : 0)));
	truth->rail_bytes[rail] += len;
}

/* Returns the number of operations. */
static int post_descriptor(int step, int index)
{
	size_t offset = offset_of(job.rank, index), len = transfer_size(index),
	       part = len / job.rails;
	int batch = job.protocol == NIXL_READ ? 1 : WRITE_BATCH;
	bool has_more = (index + 1) % batch && index + 1 < job.chunks &&
			transfer_size(index + 1) < STRIPING_MIN;

	count_started(TARGET, len);
	if (len < STRIPING_MIN || job.rails == 1) {
		post_part((step + index / batch) % job.rails, offset, len, has_more ? FI_MORE : 0);
		return 1;
	}
	for (int rail = 0; rail < job.rails; rail++)
		post_part(rail, offset + rail * part,
			  rail == job.rails - 1 ? len - rail * part : part, 0);
	return job.rails;
}

static void fill_blocks(int rank)
{
	for (int i = 0; i < job.chunks; i++)
		fill_payload(region->buffer + offset_of(rank, i), transfer_size(i),
			     offset_of(rank, i));
}

static void check_blocks(int rank)
{
	for (int i = 0; i < job.chunks; i++)
		count_received(region->buffer + offset_of(rank, i), transfer_size(i),
			       offset_of(rank, i));
}

static void run_initiator(int step)
{
	uint64_t computed = now() + begin_step(step);
	int operations = 0;

	while (now() < computed)
		usleep(500);
	if (job.protocol == NIXL_READ)
		memset(region->buffer + offset_of(job.rank, 0), 0, offset_of(1, 0));
	request_id++;
	for (int i = 0; i < job.chunks; i++)
		operations += post_descriptor(step, i);
	reach_middle(step);
	/* The target counts writes with immediate data, so their notification need not wait. */
	if (job.protocol != NIXL_WRITE)
		await_completions();
	send_control(TARGET, NOTIFICATION, NOTIFICATION_BYTES,
		     job.protocol == NIXL_WRITE ? operations : 0);
	await_completions();
	for (int i = 0; i < job.chunks; i++)
		count_completed(transfer_size(i));
	if (job.protocol == NIXL_READ)
		check_blocks(job.rank);
}

/* A step of the target is over after as many notifications as there are initiators. */
static void run_target(int step)
{
	begin_step(step);
	reach_middle(step);
	while (notifications < (step + 1) * (job.ranks - 1) ||
	       (step == job.steps - 1 && missing_writes))
		end_pass(rails_poll(), false);
}

void run_nixl(void)
{
	bool is_source = (job.rank == TARGET) == (job.protocol == NIXL_READ);

	open_agent();
	for (int rank = 1; rank < job.ranks && is_source; rank++)
		fill_blocks(rank);
	connect_agents();
	truth->is_connected = true;
	for (int step = 0; step < job.steps; step++) {
		(job.rank == TARGET ? run_target : run_initiator)(step);
		truth->steps++;
	}
	/* Each step writes the same blocks, so the target checks them once. */
	for (int rank = 1; rank < job.ranks && job.rank == TARGET && !is_source; rank++)
		check_blocks(rank);
	truth->is_finished = true;
	await_ranks();
	for (int rail = 0; rail < job.rails; rail++) {
		endpoint_close(&endpoints[rail]);
		pool_close(&pools[rail]);
	}
	region_close(region);
	rails_close();
}
