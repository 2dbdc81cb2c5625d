/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* aws-ofi-nccl's SENDRECV protocol: tagged messages on one NIC, with a tag for each communicator.
 */

#include "connection.h"

#define CONNECTION_MESSAGE 160
#define FLUSH_BYTES 4

struct comm {
	fi_addr_t peer, self;
	uint64_t tag;
	/* The destination of a receiver's flushes. */
	struct region *flushed;
};

struct request {
	struct op op;
	bool is_complete;
	size_t len;
};

static struct endpoint endpoint;
static uint64_t last_tag;

static struct comm *create_sender(struct comm_info *own)
{
	memcpy(own->data_names[0], endpoint.name, NAME_SIZE);
	return allocate(sizeof(struct comm));
}

static void complete_sender(struct comm *comm, const struct comm_info *peer)
{
	comm->peer = endpoint_insert(&endpoint, peer->data_names[0]);
	comm->tag = peer->id;
}

static struct comm *create_receiver(struct comm_info *own, const struct comm_info *peer)
{
	struct comm *comm = create_sender(own);

	comm->self = endpoint_insert(&endpoint, endpoint.name);
	comm->peer = endpoint_insert(&endpoint, peer->data_names[0]);
	comm->tag = own->id = ++last_tag;
	if (job.flush)
		comm->flushed = region_open(NULL, PAGE, MESSAGE_ACCESS | FI_READ);
	return comm;
}

static void open_objects(void)
{
	rails_open(&(struct rails_config){
		.fabric = "efa", .caps = FI_MSG | FI_TAGGED | FI_RMA | FI_READ, .batch = 4 });
	endpoint_open(&endpoint, 0);
	connections_open(&(struct connection_config){ CONNECTION_MESSAGE, create_sender,
						      create_receiver, complete_sender });
}

static void close_objects(void)
{
	connections_close();
	endpoint_close(&endpoint);
	rails_close();
}

/* The plug-in opens everything once to see what the provider supports. */
static void open_net(void)
{
	open_objects();
	close_objects();
	open_objects();
}

static struct region *register_buffer(struct comm *comm, void *buffer, size_t len)
{
	return region_open(buffer, len, MESSAGE_ACCESS | (job.flush ? FI_REMOTE_READ : FI_READ));
}

static void on_completion(const struct completion *entry)
{
	struct request *request = entry->owner;

	request->is_complete = true;
	request->len = entry->len;
}

static struct request *create_request(void)
{
	struct request *request = allocate(sizeof(*request));

	request->op = (struct op){ .on_completion = on_completion, .owner = request };
	return request;
}

static struct request *isend(struct comm *comm, void *buffer, size_t len, int index,
			     struct region *region)
{
	struct request *request = create_request();

	submit(fi_tsend(endpoint.ep, buffer, len, region_desc(region, 0), comm->peer, comm->tag,
			&request->op));
	truth->rail_bytes[0] += len;
	return request;
}

static struct request *irecv(struct comm *comm, char *buffers, size_t len, int count,
			     struct region *region)
{
	struct request *request = create_request();

	rails_poll();
	submit(fi_trecv(endpoint.ep, buffers, len, region_desc(region, 0), FI_ADDR_UNSPEC,
			comm->tag, 0, &request->op));
	return request;
}

static struct request *iflush(struct comm *comm, void *buffer, struct region *region)
{
	struct request *request = create_request();

	submit(fi_read(endpoint.ep, comm->flushed->buffer, FLUSH_BYTES,
		       region_desc(comm->flushed, 0), comm->self, (uintptr_t)buffer,
		       region_key(region, 0), &request->op));
	return request;
}

static bool test(struct request *request, size_t *lens)
{
	while (!request->is_complete && rails_poll())
		;
	if (!request->is_complete)
		return false;
	lens[0] = request->len;
	free(request);
	return true;
}

static void close_comm(struct comm *comm, struct region *region)
{
	region_close(region);
	region_close(comm->flushed);
	free(comm);
}

const struct net sendrecv_net = { open_net, CONNECTION_CALLS, register_buffer, isend, irecv, iflush,
				  test,	    close_comm,	      close_objects };
