/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which nodes record in a directory, and what they recorded. */

#include "config.h"

#include "record/protocol/node_registry.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ipc/message.h"
#include "record/protocol/socket_file.h"
#include "record/protocol/state_file.h"

/* A node that has not beaten for this many seconds is dead. */
#define SILENCE 60

static struct state_file record_of(const struct directory *directory, const char *name)
{
	return state_file(directory, "node.%s", name);
}

static struct state_file beat_of(const struct directory *directory, const char *name)
{
	return state_file(directory, "live.%s", name);
}

static void get_host(char host[HOST_NAME_MAX + 1])
{
	if (gethostname(host, HOST_NAME_MAX + 1) || !*host)
		stpcpy(host, "host");
	for (char *c = host; *c; c++)
		if (*c == '/' || (*c == '.' && c == host))
			*c = '_';
}

static uint64_t own_network(void)
{
	struct stat network;

	return stat("/proc/self/ns/net", &network) ? 0 : network.st_ino;
}

/* The beat comes first, so that no one sees a node without it and takes the job for over. */
static int take_name(const struct node *node, const struct directory *directory)
{
	char *trace = text_format("%s/%s", directory->path, node->name);
	bool taken = !access(trace, F_OK);
	int error;

	free(trace);
	if (taken)
		return EEXIST;
	if (!state_create(beat_of(directory, node->name), NULL, 0))
		return errno;
	if (state_create(record_of(directory, node->name), node, sizeof(*node)))
		return 0;
	error = errno;
	unlink(beat_of(directory, node->name).path);
	return error;
}

bool node_enter(struct node *node, const struct order *order, struct errmsg *errmsg)
{
	int error = EEXIST;

	*node = (struct node){ .flight = order->settings.flight,
			       .counters = settings_have_counters(&order->settings),
			       .network = own_network() };
	get_host(node->host);
	text_copy(node->socket, order->socket);
	for (unsigned int n = 1; error == EEXIST; n++) {
		snprintf(node->name, sizeof(node->name), n == 1 ? "%s" : "%s.%u", node->host, n);
		error = take_name(node, &order->directory);
	}
	return !error || errmsg_set(errmsg, "cannot write in %s: %s", order->directory.shown,
				    strerror(error));
}

void node_beat(const struct node *node, const struct directory *directory)
{
	utimensat(AT_FDCWD, beat_of(directory, node->name).path, NULL, 0);
}

void node_publish(const struct node *node, const struct directory *directory)
{
	state_rewrite(record_of(directory, node->name), node, sizeof(*node));
}

void node_leave(const struct node *node, const struct directory *directory)
{
	node_publish(node, directory);
	unlink(beat_of(directory, node->name).path);
	socket_file_remove(directory, node->name);
}

void node_withdraw(const struct node *node, const struct directory *directory)
{
	unlink(record_of(directory, node->name).path);
	unlink(beat_of(directory, node->name).path);
	socket_file_remove(directory, node->name);
}

bool node_read(const struct directory *directory, const char *name, struct node *node)
{
	bool whole = state_read(record_of(directory, name), node, sizeof(*node));

	text_copy(node->name, name);
	node->host[sizeof(node->host) - 1] = '\0';
	node->socket[sizeof(node->socket) - 1] = '\0';
	node->outcome.provider[sizeof(node->outcome.provider) - 1] = '\0';
	node->outcome.why_untraced[sizeof(node->outcome.why_untraced) - 1] = '\0';
	return whole;
}

/* Returns 0 if the file is missing. Opening it gets past the cache of NFS. */
static time_t changed_at(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	time_t time = fd >= 0 && !fstat(fd, &status) ? status.st_mtime : 0;

	if (fd >= 0)
		close(fd);
	return time;
}

/* Nodes' clocks may differ, so this asks the file system for the time. */
static time_t seconds_since(const struct directory *directory, time_t time)
{
	/* A user who may only read the directory has to trust the clocks. */
	if (utimensat(AT_FDCWD, directory->state, NULL, 0))
		return (time_t)(clock_read(CLOCK_REALTIME) / SECOND) - time;
	return changed_at(directory->state) - time;
}

static bool has_our_host_name(const struct node *node)
{
	char host[HOST_NAME_MAX + 1];

	get_host(host);
	return !strcmp(node->host, host);
}

/* Anyone can bind an abstract name, so root too must check whose socket it has reached. */
static bool may_ask(int link, const struct directory *directory)
{
	uid_t owner = geteuid();
	struct ucred peer;
	struct stat state;

	if (!owner && !stat(directory->state, &state))
		owner = state.st_uid;
	return !getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) &&
	       (peer.uid == owner || peer.uid == geteuid());
}

/* Returns 0 or an errno. A container often has a host name of its own. */
static int connect_to(int link, const struct directory *directory, const struct node *node)
{
	struct sockaddr_un address;
	socklen_t len = efa_tp_ipc_address(&address, node->socket);
	bool is_named_alike = has_our_host_name(node);

	if (node->network != own_network()) {
		if (socket_file_connect(link, directory, node->name))
			return 0;
		return is_named_alike ? errno : EREMOTE;
	}
	if (!is_named_alike)
		return EREMOTE;
	return connect(link, (struct sockaddr *)&address, len) ? errno : 0;
}

int node_connect(const struct directory *directory, const struct node *node)
{
	int link = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;

	if (link < 0)
		return -1;
	error = connect_to(link, directory, node) ?: may_ask(link, directory) ? 0 : EACCES;
	if (!error)
		return link;
	close(link);
	errno = error;
	return -1;
}

bool node_is_live(const struct directory *directory, const char *name)
{
	time_t beat = changed_at(beat_of(directory, name).path);
	struct node node;
	int link;

	if (!beat)
		return false;
	if (node_read(directory, name, &node)) {
		link = node_connect(directory, &node);
		if (link >= 0)
			close(link);
		if (link >= 0 || errno == ECONNREFUSED)
			return link >= 0;
	}
	return seconds_since(directory, beat) < SILENCE;
}

static bool is_live(const struct directory *directory, const char *name, void *unused)
{
	(void)unused;
	return node_is_live(directory, name);
}

bool nodes_any_live(const struct directory *directory)
{
	return state_each(directory, "live.", is_live, NULL);
}

static bool note_change(const struct directory *directory, const char *name, void *latest)
{
	time_t time = changed_at(record_of(directory, name).path);

	if (time > *(time_t *)latest)
		*(time_t *)latest = time;
	return false;
}

/* A node that comes in between is seen the second time. */
bool nodes_all_gone(const struct directory *directory, unsigned int seconds)
{
	time_t latest = 0;

	if (nodes_any_live(directory))
		return false;
	state_each(directory, "node.", note_change, &latest);
	return latest && (!seconds || seconds_since(directory, latest) >= seconds) &&
	       !nodes_any_live(directory);
}

static bool list_host(const struct directory *directory, const char *name, void *hosts)
{
	struct node node = { 0 };

	/* What follows the host may differ in the release that wrote it. */
	if (state_read(record_of(directory, name), &node,
		       offsetof(struct node, host) + HOST_NAME_MAX))
		names_add(hosts, node.host);
	return false;
}

static bool list_if_killed(const struct directory *directory, const char *name, void *hosts)
{
	struct node node;

	if (node_read(directory, name, &node) && node.flight && !node_is_live(directory, name))
		names_add(hosts, node.host);
	return false;
}

struct listing {
	const char *prefix;
	bool (*list)(const struct directory *directory, const char *name, void *hosts);
	struct names *hosts;
};

static bool list_job(const struct directory *jobs, const char *job, void *arg)
{
	const struct listing *listing = arg;
	struct directory directory = { 0 };

	if (*job != '.' && text_copy(directory.state, state_file(jobs, "%s", job).path))
		state_each(&directory, listing->prefix, listing->list, listing->hosts);
	return false;
}

static void list_jobs(const char *path, struct listing listing)
{
	struct directory jobs = { 0 };

	snprintf(jobs.state, sizeof(jobs.state), "%s/" STATE_DIRECTORY, path);
	state_each(&jobs, "", list_job, &listing);
}

void nodes_list_hosts(const char *path, struct names *hosts)
{
	list_jobs(path, (struct listing){ "node.", list_host, hosts });
}

void nodes_list_killed(const char *path, struct names *hosts)
{
	list_jobs(path, (struct listing){ "live.", list_if_killed, hosts });
}

struct total {
	struct outcome outcome;
	char *hosts;
	unsigned int host_count;
};

static bool add_node(const struct directory *directory, const char *name, void *arg)
{
	struct total *total = arg;
	struct outcome *sum = &total->outcome;
	struct node node;
	const struct outcome *part = &node.outcome;

	node_read(directory, name, &node);
	sum->bytes += part->bytes;
	sum->lost += part->lost;
	sum->saw |= part->saw;
	sum->loaded += part->loaded;
	sum->left_out += part->left_out;
	sum->traced += part->traced;
	sum->running += part->running;
	sum->untraced += part->untraced;
	sum->cut += part->cut;
	sum->stalled += part->stalled;
	sum->finished += part->finished;
	sum->killed += !part->finished;
	if (part->buffer > sum->buffer)
		sum->buffer = part->buffer;
	if (part->max_size > sum->max_size)
		sum->max_size = part->max_size;
	if (part->untraced)
		text_copy(sum->why_untraced, part->why_untraced);
	if (*part->provider)
		text_copy(sum->provider, part->provider);
	total->host_count += !text_list_has(total->hosts, "/", node.host);
	text_list_add(&total->hosts, "/", node.host);
	return false;
}

struct outcome nodes_total(const struct directory *directory, unsigned int *hosts)
{
	struct total total = { .hosts = text_format("%s", "") };

	state_each(directory, "node.", add_node, &total);
	free(total.hosts);
	*hosts = total.host_count;
	return total.outcome;
}
