/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the steps of a pattern over a transport, as NCCL's proxy thread does. */

#include <unistd.h>

#include "job.h"

/* The slots in the buffer of a communicator. Each holds one group of transfers. */
#define WINDOW 4
/* A node of a tree has three neighbours, and a communicator each way with each. */
#define LINKS_MAX (6 * CHANNELS_MAX)

/* One end of a communicator. */
struct link {
	int peer, channel;
	bool sends;
	/* A sender's group N needs the group N - `lag` of each of these receivers. */
	struct link *inputs[2];
	int lag;

	struct listener *listener;
	struct net_handle handle;
	struct comm *comm;
	char *buffer;
	struct region *region;

	/* Within the step. A sender counts transfers, and a receiver groups. */
	int posted, done;
	/* A sender has filled the buffer of its next transfer. */
	bool is_filled;
	/* The receive of the oldest group has completed. Its request is now the flush, if any. */
	bool has_arrived;
	struct request *requests[WINDOW * GROUP_MAX];
};

static const struct net *net;
static struct link links[LINKS_MAX];
static int link_count;
/* The groups of each link in a step. */
static int groups;
static int step;

static struct link *add_receiver(int channel, int peer)
{
	links[link_count] = (struct link){ .peer = peer, .channel = channel };
	return &links[link_count++];
}

static void add_sender(int channel, int peer, struct link *first, struct link *second, int lag)
{
	links[link_count++] = (struct link){ .peer = peer,
					     .channel = channel,
					     .sends = true,
					     .inputs = { first, second },
					     .lag = lag };
}

/* Converts between a rank and its node in a binary heap. Odd channels use the mirror image. */
static int tree_order(int channel, int index)
{
	return channel % 2 ? job.ranks - 1 - index : index;
}

/* Data goes up to the root, and then down. */
static void add_tree(int channel)
{
	int node = tree_order(channel, job.rank), parent = tree_order(channel, (node - 1) / 2);
	struct link *children[2] = { NULL }, *from_parent = NULL;

	for (int i = 0; i < 2 && 2 * node + 1 + i < job.ranks; i++)
		children[i] = add_receiver(channel, tree_order(channel, 2 * node + 1 + i));
	if (node) {
		from_parent = add_receiver(channel, parent);
		add_sender(channel, parent, children[0], children[1], 0);
	}
	for (int i = 0; i < 2 && children[i]; i++)
		add_sender(channel, children[i]->peer, from_parent ?: children[0],
			   from_parent ? NULL : children[1], 0);
}

static void add_links(int channel)
{
	int previous = (job.rank + job.ranks - 1) % job.ranks, next = (job.rank + 1) % job.ranks;
	struct link *input;

	if (job.pattern == TREE) {
		add_tree(channel);
	} else if (job.pattern == RING) {
		input = add_receiver(channel, previous);
		add_sender(channel, next, input, NULL, job.chunks < WINDOW ? job.chunks : WINDOW);
	} else {
		input = job.rank ? add_receiver(channel, previous) : NULL;
		if (next)
			add_sender(channel, next, input, NULL, 0);
	}
}

static void connect_links(void)
{
	size_t len = (job.size_max * job.group * WINDOW + PAGE - 1) / PAGE * PAGE;

	for_each(link, links, link_count)
		if (!link->sends)
			link->listener =
				net->listen(&shared->handles[job.rank][link->peer][link->channel]);
	await_ranks();
	for_each(link, links, link_count)
		link->handle = shared->handles[link->peer][job.rank][link->channel];
	for (int left = link_count; left; relax()) {
		for_each(link, links, link_count) {
			if (link->comm)
				continue;
			link->comm = link->sends ? net->connect(&link->handle) :
						   net->accept(link->listener);
			left -= link->comm != NULL;
		}
	}
	for_each(link, links, link_count) {
		link->buffer = allocate_pages(len);
		link->region = net->register_buffer(link->comm, link->buffer, len);
	}
	await_ranks();
}

/* These describe a link's transfer with this index in the step. */
static char *buffer_of(const struct link *link, int index)
{
	return link->buffer + index % (WINDOW * job.group) * job.size_max;
}

static uint64_t serial_of(int index)
{
	return (uint64_t)step * groups * job.group + index;
}

static uint64_t seed_of(const struct link *link, int index)
{
	return (serial_of(index) * RANKS_MAX + (link->sends ? job.rank : link->peer)) *
		       CHANNELS_MAX +
	       link->channel;
}

static bool post_send(struct link *link)
{
	int index = link->posted, group = index / job.group;
	struct request **request = &link->requests[index % (WINDOW * job.group)];
	size_t len = transfer_size(serial_of(index));

	if (group == groups || index - link->done == WINDOW * job.group)
		return false;
	for (int i = 0; i < 2; i++)
		if (link->inputs[i] && link->inputs[i]->done <= group - link->lag)
			return false;
	if (!link->is_filled)
		fill_payload(buffer_of(link, index), len, seed_of(link, index));
	*request = net->isend(link->comm, buffer_of(link, index), len, index % job.group,
			      link->region);
	link->is_filled = !*request;
	if (!*request)
		return false;
	count_started(link->peer, len);
	link->posted++;
	return true;
}

static bool test_send(struct link *link)
{
	size_t lens[GROUP_MAX];

	if (link->done == link->posted ||
	    !net->test(link->requests[link->done % (WINDOW * job.group)], lens))
		return false;
	count_completed(transfer_size(serial_of(link->done++)));
	return true;
}

/* A GPU takes a group out of its slot once it has room for the result in each sender's buffer. */
static int count_consumed(const struct link *link)
{
	int consumed = link->done;

	for_each(output, links, link_count) {
		int room = output->done / job.group + WINDOW - output->lag;

		if ((output->inputs[0] == link || output->inputs[1] == link) && room < consumed)
			consumed = room;
	}
	return consumed;
}

static bool post_receive(struct link *link, bool is_computing)
{
	char *buffers = buffer_of(link, link->posted * job.group);
	struct request **request = &link->requests[link->posted % WINDOW];

	if (link->posted == groups ||
	    link->posted >= (is_computing ? 0 : count_consumed(link)) + WINDOW)
		return false;
	if (job.early_completion)
		memset(buffers, 0, job.size_max * job.group);
	*request = net->irecv(link->comm, buffers, job.size_max, job.group, link->region);
	link->posted += *request != NULL;
	return *request;
}

/* With early completion, only the data itself shows that it has arrived. */
static bool is_in_memory(const struct link *link, int first)
{
	for (int i = first; i < first + job.group; i++)
		if (!is_payload(buffer_of(link, i), transfer_size(serial_of(i)), seed_of(link, i)))
			return false;
	return true;
}

static bool test_receive(struct link *link)
{
	struct request **request = &link->requests[link->done % WINDOW];
	int first = link->done * job.group;
	size_t lens[GROUP_MAX], total = 0;

	if (link->done == link->posted)
		return false;
	if (!link->has_arrived) {
		if (!net->test(*request, lens))
			return false;
		for (int i = 0; i < job.group && !job.early_completion; i++) {
			check(lens[i] == transfer_size(serial_of(first + i)) ? 0 : -FI_EMSGSIZE);
			total += lens[i];
		}
		link->has_arrived = true;
		*request = job.flush && total ?
				   net->iflush(link->comm, buffer_of(link, first), link->region) :
				   NULL;
		return true;
	}
	if ((*request && !net->test(*request, lens)) ||
	    (job.early_completion && !is_in_memory(link, first)))
		return false;
	for (int i = first; i < first + job.group; i++)
		count_received(buffer_of(link, i), transfer_size(serial_of(i)), seed_of(link, i));
	link->has_arrived = false;
	link->done++;
	return true;
}

static void run_step(void)
{
	uint64_t compute_ns = begin_step(step), computed = now() + compute_ns;

	for_each(link, links, link_count)
		link->posted = link->done = 0;
	while (job.computes_first && now() < computed)
		usleep(500);
	for (int done = 0; done < link_count * groups;) {
		bool is_computing = now() < computed, has_progressed = false;

		done = 0;
		for_each(link, links, link_count) {
			if (link->sends) {
				has_progressed |= !is_computing && post_send(link);
				has_progressed |= test_send(link);
			} else {
				has_progressed |= post_receive(link, is_computing);
				has_progressed |= test_receive(link);
			}
			done += link->sends ? link->done / job.group : link->done;
		}
		if (2 * done >= link_count * groups)
			reach_middle(step);
		end_pass(has_progressed, is_computing);
	}
	/* The last rank of a pipeline may have received everything already. */
	while (now() < computed)
		usleep(500);
}

void run_proxy(const struct net *transport)
{
	net = transport;
	groups = job.chunks * (job.pattern == RING ? 2 * (job.ranks - 1) : 1);
	for (int channel = 0; channel < job.channels; channel++)
		add_links(channel);
	net->open();
	connect_links();
	truth->is_connected = true;
	for (step = 0; step < job.steps; step++) {
		run_step();
		truth->steps++;
	}
	truth->is_finished = true;
	await_ranks();
	for_each(link, links, link_count)
		net->close_comm(link->comm, link->region);
	net->close();
}
