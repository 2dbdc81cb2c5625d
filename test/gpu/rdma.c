/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * aws-ofi-nccl's RDMA protocol. For each receive, the receiver gives the sender a credit, which
 * describes the buffer. The sender then writes the data, in a stripe for each of several rails. A
 * small transfer that has no credit yet is eager: it goes to a standing receive, and the receiver
 * copies it with a read from itself.
 *
 * A credit is a write into the sender's mailbox. Before v1.17 it was a send.
 */

#include "connection.h"

/* The immediate data. Before April 2026, the communicator had the bits of the index too. */
#define SEQ_MASK 0x3ff
#define COMM_SHIFT 10
#define COMM_MASK 0x7fff
#define INDEX_SHIFT 25
#define STRIPES_SHIFT 28

#define COMMS_MAX (6 * CHANNELS_MAX)
#define MAILBOX_SLOTS 256
#define STRIPE_MIN (128 << 10)
#define STRIPE_ALIGNMENT 128
/* Shorter operations take turns on the rails separately from longer ones. */
#define SMALL 64
#define EAGER_MAX 8192
#define EAGER_RECEIVES 128

/* What differs between the releases. */
static const struct release {
	size_t connection_message, control_message, eager_header, flush_bytes;
	int control_receives, control_initial;
	unsigned int first_seq;
	/* The length of the eager receives that it posts although eager sends are off, or 0. */
	size_t unused_eager_len;
} releases[] = {
	[RDMA] = { 648, 560, 8, 64, 32, 16, 1, 128 },
	[RDMA_OLD] = { 608, 520, 0, 4, 2048, 1920, 0, 0 },
};

/* Describes one buffer. One that is sent ends with the key of the last rail. */
struct credit {
	uint16_t comm, sent_seq;
	uint32_t len;
	uint64_t address;
	uint32_t keys[RAILS_MAX];
	char unused[28];
	/* 1 more than the sequence number, so that an empty slot has none. */
	_Atomic uint32_t ready;
};

struct request {
	struct comm *comm;
	enum {
		SEND,
		RECEIVE,
		FLUSH
	} kind;
	unsigned int seq;
	int index;
	char *buffer;
	struct region *region;
	/* A send has one length. A receive has the size of a buffer, and what each has got. */
	size_t len, lens[GROUP_MAX];
	/* The stripes that each buffer has got. */
	unsigned int stripes[GROUP_MAX];
	/* The completions, buffers and credit that it still waits for. */
	int pending;
	bool is_eager;
	/* A flush that test() has released before its completions. */
	bool is_released;
	struct op ops[RAILS_MAX];
	/* The eager message that a receive is copying. */
	struct standing_recv *copied;
};

struct comm {
	struct comm_info peer;
	fi_addr_t data[RAILS_MAX], control[RAILS_MAX], self[RAILS_MAX];
	/* A sender's credits, or the source of a receiver's. Before v1.17, `mailbox` is NULL. */
	struct credit *credits;
	struct region *mailbox;
	/* A sender's eager headers, or the destination of a receiver's flushes. */
	struct region *scratch;
	/* The source of a receiver's sends. By default there are none from v1.17 on. */
	struct region *outgoing;
	/* The sequence number of the next request, and of a sender's first that has no credit. */
	unsigned int seq, uncredited;
	int writes_in_flight;
	/* Some eager sends have their credits and others not. None may follow until all have. */
	bool is_draining;
	/* By the sequence number: receives, or sends that have no credit. */
	struct request *requests[MAILBOX_SLOTS];
	/* Eager messages that came before their receives. */
	struct early_message {
		struct standing_recv *recv;
		size_t len;
	} unexpected[MAILBOX_SLOTS];
};

static const struct release *release;
static struct endpoint data_eps[RAILS_MAX], control_eps[RAILS_MAX];
static struct pool eager_pool, control_pool;
/* What flushes read. No byte of it is 0. */
static struct region *flush_page;
static struct comm *comms[COMMS_MAX];
static int comm_count;

static struct credit *credit_at(const struct comm *comm, unsigned int seq, int index)
{
	return comm->credits + seq % MAILBOX_SLOTS * GROUP_MAX + index;
}

static bool has_credit(const struct comm *comm, unsigned int seq, int index)
{
	return credit_at(comm, seq, index)->ready == (seq & SEQ_MASK) + 1;
}

/* Returns the first of `stripes` rails. */
static int take_rails(size_t len, int stripes)
{
	static int next[2];
	int first = next[len < SMALL];

	next[len < SMALL] = (first + stripes) % job.rails;
	return first;
}

static int count_stripes(size_t len)
{
	int wanted = 1;

	while (wanted < job.rails && len > (size_t)wanted * STRIPE_MIN)
		wanted++;
	/* The count divides the rails, if one over 1 does. */
	for (int stripes = wanted; stripes > 1; stripes--)
		if (job.rails % stripes == 0)
			return stripes;
	return wanted;
}

static uint64_t immediate_data(const struct request *send, unsigned int seq, int stripes)
{
	return (seq & SEQ_MASK) | send->comm->peer.id << COMM_SHIFT | send->index << INDEX_SHIFT |
	       (uint64_t)stripes << STRIPES_SHIFT;
}

static void on_completion(const struct completion *entry)
{
	struct request *request = entry->owner;

	if (entry->flags & FI_READ && request->copied)
		standing_recv_post(request->copied, 0);
	if (--request->pending)
		return;
	if (request->kind == SEND && !request->is_eager)
		request->comm->writes_in_flight--;
	if (request->is_released)
		free(request);
}

static struct request *create_request(struct request fields)
{
	struct request *request = allocate(sizeof(*request));

	*request = fields;
	for (int i = 0; i < RAILS_MAX; i++)
		request->ops[i] = (struct op){ .on_completion = on_completion, .owner = request };
	return request;
}

static void write_stripes(struct request *send)
{
	const struct credit *credit = credit_at(send->comm, send->seq, send->index);
	int stripes = count_stripes(send->len), rail = take_rails(send->len, stripes);
	size_t most = ((send->len + stripes - 1) / stripes + STRIPE_ALIGNMENT - 1) &
		      -STRIPE_ALIGNMENT,
	       at = 0;

	send->pending = stripes;
	for (int i = 0; i < stripes; i++, rail = (rail + 1) % job.rails) {
		size_t len = send->len - at < most ? send->len - at : most;
		struct fid_ep *ep = data_eps[rail].ep;
		void *desc = region_desc(send->region, rail);
		fi_addr_t peer = send->comm->data[rail];

		if (job.early_completion)
			submit(fi_write(ep, send->buffer + at, len, desc, peer,
					credit->address + at, credit->keys[rail], &send->ops[i]));
		else
			submit(fi_writedata(ep, send->buffer + at, len, desc,
					    immediate_data(send, send->seq, stripes), peer,
					    credit->address + at, credit->keys[rail],
					    &send->ops[i]));
		truth->rail_bytes[rail] += len;
		at += len;
	}
}

/*
 * The header has the sequence number. The immediate data has that of the first send with no credit,
 * and so repeats. Before v1.17 there was no header, and the immediate data had the send's own.
 */
static void send_eagerly(struct request *send)
{
	struct comm *comm = send->comm;
	int rail = take_rails(send->len, 1), skip = !release->eager_header;
	uint64_t *header =
		skip ? NULL : (uint64_t *)comm->scratch->buffer + send->seq % MAILBOX_SLOTS;
	struct iovec iov[] = { { header, sizeof(*header) }, { send->buffer, send->len } };
	void *descs[] = { skip ? NULL : region_desc(comm->scratch, rail),
			  region_desc(send->region, rail) };
	struct fi_msg message = {
		.msg_iov = iov + skip,
		.desc = descs + skip,
		.iov_count = 2 - skip,
		.addr = comm->data[rail],
		.context = send->ops,
		.data = immediate_data(send, skip ? send->seq : comm->uncredited, 1),
	};

	if (header)
		*header = send->seq;
	send->is_eager = true;
	send->pending = 2;
	submit(fi_sendmsg(data_eps[rail].ep, &message, FI_REMOTE_CQ_DATA));
	truth->eager++;
	truth->rail_bytes[rail] += send->len;
}

/* Gives a send that had no credit its credit. */
static void use_credit(struct comm *comm, unsigned int seq)
{
	struct request *send = comm->requests[seq % MAILBOX_SLOTS];

	comm->requests[seq % MAILBOX_SLOTS] = NULL;
	if (send && send->is_eager)
		send->pending--;
	else if (send)
		write_stripes(send);
}

static void read_mailbox(struct comm *comm)
{
	while (job.protocol == RDMA && comm->uncredited != comm->seq &&
	       has_credit(comm, comm->uncredited, 0)) {
		use_credit(comm, comm->uncredited++);
		comm->is_draining = comm->uncredited != comm->seq;
	}
}

static void on_sent_credit(const struct completion *entry)
{
	struct standing_recv *recv = entry->owner;
	struct credit sent = { 0 }, *credit;

	memcpy(&sent, recv->buffer, entry->len);
	credit = credit_at(comms[sent.comm], sent.sent_seq, 0);
	memcpy(credit, &sent, entry->len);
	credit->ready = sent.sent_seq + 1;
	use_credit(comms[sent.comm], sent.sent_seq);
	standing_recv_post(recv, 0);
}

static struct request *isend(struct comm *comm, void *buffer, size_t len, int index,
			     struct region *region)
{
	bool is_credited, is_eager;
	struct request *send;

	read_mailbox(comm);
	if (job.protocol == RDMA_OLD && !has_credit(comm, comm->seq, 0))
		rails_poll();
	is_credited = has_credit(comm, comm->seq, index) &&
		      (job.protocol == RDMA_OLD || comm->uncredited == comm->seq);
	is_eager = !is_credited && job.eager && job.group == 1 &&
		   len + release->eager_header <= EAGER_MAX && !comm->writes_in_flight &&
		   !comm->is_draining;
	if (!is_credited && !is_eager && job.protocol == RDMA)
		return NULL;
	send = create_request((struct request){ .comm = comm,
						.kind = SEND,
						.seq = comm->seq,
						.index = index,
						.buffer = buffer,
						.region = region,
						.len = len,
						.pending = 1 });
	comm->seq += index == job.group - 1;
	comm->writes_in_flight += !is_eager;
	if (is_credited) {
		comm->uncredited = comm->seq;
		write_stripes(send);
		return send;
	}
	comm->requests[send->seq % MAILBOX_SLOTS] = send;
	if (is_eager)
		send_eagerly(send);
	return send;
}

static void copy_eager(struct request *receive, struct early_message message)
{
	int rail = message.recv->endpoint->rail;

	receive->lens[0] = message.len;
	if (!message.len) {
		receive->pending--;
		standing_recv_post(message.recv, 0);
		return;
	}
	receive->copied = message.recv;
	submit(fi_read(data_eps[rail].ep, receive->buffer, message.len,
		       region_desc(receive->region, rail), receive->comm->self[rail],
		       (uintptr_t)message.recv->buffer + release->eager_header,
		       region_key(message.recv->region, rail), &receive->ops[1]));
}

static void on_eager(const struct completion *entry)
{
	struct early_message message = { entry->owner, entry->len - release->eager_header };
	struct comm *comm = comms[entry->data >> COMM_SHIFT & COMM_MASK];
	uint64_t seq = entry->data;

	memcpy(&seq, message.recv->buffer, release->eager_header);
	if (comm->requests[seq % MAILBOX_SLOTS])
		copy_eager(comm->requests[seq % MAILBOX_SLOTS], message);
	else
		comm->unexpected[seq % MAILBOX_SLOTS] = message;
}

static void on_stripe(const struct completion *entry)
{
	uint64_t data = entry->data;
	struct request *receive =
		comms[data >> COMM_SHIFT & COMM_MASK]->requests[data % MAILBOX_SLOTS];
	int index = (data >> INDEX_SHIFT) % GROUP_MAX;

	receive->lens[index] += entry->len;
	receive->pending -= ++receive->stripes[index] == data >> STRIPES_SHIFT;
}

static void give_credit(struct request *receive, int count)
{
	struct comm *comm = receive->comm;
	struct credit *credits = credit_at(comm, receive->seq, 0);
	size_t len = job.protocol == RDMA ?
			     count * sizeof(*credits) :
			     offsetof(struct credit, keys) + job.rails * sizeof(*credits->keys);
	int rail = job.rails > 1 ? take_rails(len, 1) : 0;

	for (int i = 0; i < count; i++) {
		credits[i].comm = comm->peer.id;
		credits[i].sent_seq = receive->seq & SEQ_MASK;
		credits[i].len = receive->len;
		credits[i].address = (uintptr_t)receive->buffer + i * receive->len;
		for (int key = 0; key < job.rails; key++)
			credits[i].keys[key] = region_key(receive->region, key);
		credits[i].ready = (receive->seq & SEQ_MASK) + 1;
	}
	if (job.protocol == RDMA) {
		submit(fi_write(control_eps[rail].ep, credits, len,
				region_desc(comm->mailbox, rail), comm->control[rail],
				comm->peer.mailbox + ((char *)credits - comm->mailbox->buffer),
				comm->peer.mailbox_keys[rail], receive->ops));
	} else {
		struct credit *copy = (struct credit *)comm->outgoing->buffer +
				      receive->seq % (PAGE / sizeof(*copy));

		memcpy(copy, credits, len);
		submit(fi_send(control_eps[rail].ep, copy, len, region_desc(comm->outgoing, rail),
			       comm->control[rail], receive->ops));
	}
}

static struct request *irecv(struct comm *comm, char *buffers, size_t len, int count,
			     struct region *region)
{
	struct early_message *slot = &comm->unexpected[comm->seq % MAILBOX_SLOTS], message = *slot;
	struct request *receive = create_request(
		(struct request){ .comm = comm,
				  .kind = RECEIVE,
				  .seq = comm->seq++,
				  .buffer = buffers,
				  .region = region,
				  .len = len,
				  .pending = 1 + (job.early_completion ? 0 : count) });

	slot->recv = NULL;
	comm->requests[receive->seq % MAILBOX_SLOTS] = receive;
	give_credit(receive, count);
	if (message.recv)
		copy_eager(receive, message);
	return receive;
}

/* Before v1.17, a flush read the received data itself into `flush_page`. */
static struct request *iflush(struct comm *comm, void *buffer, struct region *region)
{
	struct region *to = comm->scratch ?: flush_page,
		      *from = comm->scratch ? flush_page : region;
	struct request *flush = create_request((struct request){
		.comm = comm, .kind = FLUSH, .buffer = to->buffer, .pending = job.rails });
	size_t len = release->flush_bytes;

	if (comm->scratch)
		memset(to->buffer, 0, job.rails * len);
	for (int rail = 0; rail < job.rails; rail++)
		submit(fi_read(data_eps[rail].ep, to->buffer + rail * len, len,
			       region_desc(to, rail), comm->self[rail],
			       (uintptr_t)(from == region ? buffer : from->buffer),
			       region_key(from, rail), &flush->ops[rail]));
	return flush;
}

static bool test(struct request *request, size_t *lens)
{
	/* A flush is over once its data is in memory. Its completions wait for a later poll. */
	if (request->kind == FLUSH && request->pending && job.protocol == RDMA &&
	    !memchr(request->buffer, 0, job.rails * release->flush_bytes)) {
		request->is_released = true;
		return true;
	}
	while (request->pending && rails_poll())
		;
	if (request->kind == SEND)
		read_mailbox(request->comm);
	if (request->pending)
		return false;
	if (request->kind == RECEIVE)
		request->comm->requests[request->seq % MAILBOX_SLOTS] = NULL;
	memcpy(lens, request->lens, sizeof(request->lens));
	free(request);
	return true;
}

static struct comm *create_comm(struct comm_info *own)
{
	size_t len = sizeof(struct credit) * GROUP_MAX * MAILBOX_SLOTS;
	struct comm *comm = allocate(sizeof(*comm));

	comms[comm_count] = comm;
	own->id = comm_count++;
	comm->seq = comm->uncredited = release->first_seq;
	comm->credits = allocate_pages(len);
	if (job.protocol == RDMA) {
		comm->mailbox = region_open(comm->credits, len, FULL_ACCESS);
		comm->scratch = region_open(NULL, PAGE, FULL_ACCESS);
	}
	own->mailbox = (uintptr_t)comm->credits;
	for (int rail = 0; rail < job.rails; rail++) {
		memcpy(own->data_names[rail], data_eps[rail].name, NAME_SIZE);
		memcpy(own->control_names[rail], control_eps[rail].name, NAME_SIZE);
		own->mailbox_keys[rail] = comm->mailbox ? region_key(comm->mailbox, rail) : 0;
	}
	return comm;
}

static void insert_peer(struct comm *comm, const struct comm_info *peer)
{
	comm->peer = *peer;
	for (int rail = 0; rail < job.rails; rail++) {
		comm->control[rail] =
			endpoint_insert(&control_eps[rail], peer->control_names[rail]);
		comm->data[rail] = endpoint_insert(&data_eps[rail], peer->data_names[rail]);
	}
}

static struct comm *create_receiver(struct comm_info *own, const struct comm_info *peer)
{
	struct comm *comm = create_comm(own);

	insert_peer(comm, peer);
	for (int rail = 0; rail < job.rails; rail++) {
		endpoint_insert(&control_eps[rail], control_eps[rail].name);
		comm->self[rail] = endpoint_insert(&data_eps[rail], data_eps[rail].name);
	}
	comm->outgoing = region_open(NULL, PAGE, FULL_ACCESS);
	return comm;
}

static void open_objects(size_t eager_len)
{
	const struct connection_config connections = { release->connection_message, create_comm,
						       create_receiver, insert_peer };

	rails_open(&(struct rails_config){ "efa-direct", FI_MSG | FI_RMA, 4, on_stripe });
	if (job.protocol == RDMA_OLD)
		connections_open(&connections);
	for (int rail = 0; rail < job.rails; rail++)
		endpoint_open(&data_eps[rail], rail);
	for (int rail = 0; rail < job.rails; rail++)
		endpoint_open(&control_eps[rail], rail);
	control_pool = (struct pool){ .len = release->control_message,
				      .initial = release->control_initial,
				      .access = FULL_ACCESS,
				      .on_all_rails = true,
				      .on_message = on_sent_credit };
	eager_pool =
		(struct pool){ .len = eager_len,
			       .stride = (eager_len + STRIPE_ALIGNMENT - 1) & -STRIPE_ALIGNMENT,
			       .initial = EAGER_RECEIVES / 2,
			       .leaves_rest = true,
			       .access = FULL_ACCESS,
			       .on_all_rails = true,
			       .on_message = on_eager };
	pool_open(&control_pool);
	if (eager_len)
		pool_open(&eager_pool);
	flush_page = region_open(NULL, PAGE, FULL_ACCESS);
	memset(flush_page->buffer, 0xff, PAGE);
	if (job.protocol == RDMA)
		connections_open(&connections);
}

static void close_objects(void)
{
	connections_close();
	for (int rail = 0; rail < job.rails; rail++)
		endpoint_close(&control_eps[rail]);
	for (int rail = 0; rail < job.rails; rail++)
		endpoint_close(&data_eps[rail]);
	pool_close(&control_pool);
	pool_close(&eager_pool);
	region_close(flush_page);
	rails_close();
}

static void open_net(void)
{
	size_t eager_len;

	release = &releases[job.protocol];
	eager_len = job.eager ? EAGER_MAX + release->eager_header : release->unused_eager_len;
	/* The plug-in opens everything once to see what the provider supports. */
	open_objects(release->unused_eager_len ?: eager_len);
	close_objects();
	open_objects(eager_len);
	for (int rail = 0; eager_len && rail < job.rails; rail++)
		pool_post(&eager_pool, &data_eps[rail],
			  (EAGER_RECEIVES + job.rails - 1) / job.rails, true);
	for (int rail = 0; rail < job.rails; rail++)
		pool_post(&control_pool, &control_eps[rail],
			  (release->control_receives + job.rails - 1) / job.rails, true);
}

static struct region *register_buffer(struct comm *comm, void *buffer, size_t len)
{
	return region_open(buffer, len, FULL_ACCESS);
}

static void close_comm(struct comm *comm, struct region *region)
{
	region_close(region);
	rails_poll();
	region_close(comm->mailbox);
	region_close(comm->scratch);
	region_close(comm->outgoing);
	free(comm);
}

const struct net rdma_net = { open_net, CONNECTION_CALLS, register_buffer, isend, irecv, iflush,
			      test,	close_comm,	  close_objects };
