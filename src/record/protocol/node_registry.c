/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A local recorder is tested by connecting to it, and a remote one by the age of its heartbeat. */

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

/* A node without a heartbeat for this long counts as dead. */
#define HEARTBEAT_TIMEOUT_SECONDS 60

static struct state_file info_file(const struct trace_dir *directory, const char *name)
{
	return state_file(directory, "node.%s", name);
}

static struct state_file heartbeat_file(const struct trace_dir *directory, const char *name)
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

static uint64_t own_netns_inode(void)
{
	struct stat netns;

	return stat("/proc/self/ns/net", &netns) ? 0 : netns.st_ino;
}

/*
 * Returns 0 or an errno. The heartbeat file is created first, since a node without one would look
 * as if it had ended.
 */
static int claim_name(const struct node_info *node, const struct trace_dir *directory)
{
	char *trace = text_format("%s/%s", directory->path, node->name);
	bool taken = !access(trace, F_OK);
	int error;

	free(trace);
	if (taken)
		return EEXIST;
	if (!state_file_create(heartbeat_file(directory, node->name), NULL, 0))
		return errno;
	if (state_file_create(info_file(directory, node->name), node, sizeof(*node)))
		return 0;
	error = errno;
	unlink(heartbeat_file(directory, node->name).path);
	return error;
}

bool node_register(struct node_info *node, const struct recorder_config *config,
		   struct errmsg *errmsg)
{
	int error = EEXIST;

	*node = (struct node_info){ .has_flight = config->settings.flight,
				    .has_counters = settings_have_counters(&config->settings),
				    .netns_inode = own_netns_inode() };
	get_host(node->host);
	text_copy(node->socket_name, config->socket_name);
	for (unsigned int n = 1; error == EEXIST; n++) {
		snprintf(node->name, sizeof(node->name), n == 1 ? "%s" : "%s.%u", node->host, n);
		error = claim_name(node, &config->directory);
	}
	return !error || errmsg_set(errmsg, "cannot write in %s: %s",
				    config->directory.display_path, strerror(error));
}

void node_heartbeat(const struct node_info *node, const struct trace_dir *directory)
{
	utimensat(AT_FDCWD, heartbeat_file(directory, node->name).path, NULL, 0);
}

void node_publish(const struct node_info *node, const struct trace_dir *directory)
{
	state_file_rewrite(info_file(directory, node->name), node, sizeof(*node));
}

void node_finish(const struct node_info *node, const struct trace_dir *directory)
{
	node_publish(node, directory);
	unlink(heartbeat_file(directory, node->name).path);
	socket_file_remove(directory, node->name);
}

void node_unregister(const struct node_info *node, const struct trace_dir *directory)
{
	unlink(info_file(directory, node->name).path);
	unlink(heartbeat_file(directory, node->name).path);
	socket_file_remove(directory, node->name);
}

bool node_read(const struct trace_dir *directory, const char *name, struct node_info *node)
{
	bool is_complete = state_file_read(info_file(directory, name), node, sizeof(*node));

	text_copy(node->name, name);
	node->host[sizeof(node->host) - 1] = '\0';
	node->socket_name[sizeof(node->socket_name) - 1] = '\0';
	node->result.other_provider[sizeof(node->result.other_provider) - 1] = '\0';
	node->result.untraced_reason[sizeof(node->result.untraced_reason) - 1] = '\0';
	return is_complete;
}

/* Returns 0 if the file is missing. Opening the file bypasses the attribute cache of NFS. */
static time_t modification_time(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	time_t time = fd >= 0 && !fstat(fd, &status) ? status.st_mtime : 0;

	if (fd >= 0)
		close(fd);
	return time;
}

/* The nodes' clocks may differ, so this takes the present time from the file system. */
static time_t seconds_since(const struct trace_dir *directory, time_t time)
{
	/* A user who cannot write in the directory has to use the local clock. */
	if (utimensat(AT_FDCWD, directory->state_path, NULL, 0))
		return (time_t)(clock_read(CLOCK_REALTIME) / SECOND) - time;
	return modification_time(directory->state_path) - time;
}

static bool has_our_host_name(const struct node_info *node)
{
	char host[HOST_NAME_MAX + 1];

	get_host(host);
	return !strcmp(node->host, host);
}

/* Anyone can bind an abstract name, so root too must check whose socket it has reached. */
static bool is_peer_trusted(int fd, const struct trace_dir *directory)
{
	uid_t owner = geteuid();
	struct ucred peer;
	struct stat state;

	if (!owner && !stat(directory->state_path, &state))
		owner = state.st_uid;
	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) &&
	       (peer.uid == owner || peer.uid == geteuid());
}

/*
 * Returns 0 or an errno. The socket file is tried whatever the host name, since a container on this
 * host often has a name of its own.
 */
static int connect_to(int fd, const struct trace_dir *directory, const struct node_info *node)
{
	struct sockaddr_un address;
	socklen_t len = efa_tp_ipc_address(&address, node->socket_name);
	bool has_same_host_name = has_our_host_name(node);

	if (node->netns_inode != own_netns_inode()) {
		if (socket_file_connect(fd, directory, node->name))
			return 0;
		return has_same_host_name ? errno : EREMOTE;
	}
	if (!has_same_host_name)
		return EREMOTE;
	return connect(fd, (struct sockaddr *)&address, len) ? errno : 0;
}

int node_connect(const struct trace_dir *directory, const struct node_info *node)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;

	if (fd < 0)
		return -1;
	error = connect_to(fd, directory, node) ?: is_peer_trusted(fd, directory) ? 0 : EACCES;
	if (!error)
		return fd;
	close(fd);
	errno = error;
	return -1;
}

bool node_is_live(const struct trace_dir *directory, const char *name)
{
	time_t heartbeat = modification_time(heartbeat_file(directory, name).path);
	struct node_info node;
	int fd;

	if (!heartbeat)
		return false;
	if (node_read(directory, name, &node)) {
		fd = node_connect(directory, &node);
		if (fd >= 0)
			close(fd);
		if (fd >= 0 || errno == ECONNREFUSED)
			return fd >= 0;
	}
	return seconds_since(directory, heartbeat) < HEARTBEAT_TIMEOUT_SECONDS;
}

static bool is_live(const struct trace_dir *directory, const char *name, void *unused)
{
	(void)unused;
	return node_is_live(directory, name);
}

bool nodes_any_live(const struct trace_dir *directory)
{
	return state_file_each(directory, "live.", is_live, NULL);
}

bool node_has_flight(const struct trace_dir *directory, const char *name)
{
	struct node_info node;

	return node_read(directory, name, &node) && node.has_flight;
}

static bool has_flight(const struct trace_dir *directory, const char *name, void *unused)
{
	(void)unused;
	return node_has_flight(directory, name);
}

bool nodes_any_has_flight(const struct trace_dir *directory)
{
	return state_file_each(directory, "live.", has_flight, NULL);
}

static bool track_latest_change(const struct trace_dir *directory, const char *name, void *latest)
{
	time_t time = modification_time(info_file(directory, name).path);

	if (time > *(time_t *)latest)
		*(time_t *)latest = time;
	return false;
}

/* Tests for live nodes twice, to catch a node that registers in between. */
bool nodes_all_ended(const struct trace_dir *directory, unsigned int seconds)
{
	time_t latest = 0;

	if (nodes_any_live(directory))
		return false;
	state_file_each(directory, "node.", track_latest_change, &latest);
	return latest && (!seconds || seconds_since(directory, latest) >= seconds) &&
	       !nodes_any_live(directory);
}

static bool list_host(const struct trace_dir *directory, const char *name, void *hosts)
{
	struct node_info node = { 0 };

	/* Read only up to `host`: the rest may differ in the release that wrote the file. */
	if (state_file_read(info_file(directory, name), &node,
			    offsetof(struct node_info, host) + HOST_NAME_MAX))
		names_add(hosts, node.host);
	return false;
}

static bool list_if_killed(const struct trace_dir *directory, const char *name, void *hosts)
{
	struct node_info node;

	if (node_read(directory, name, &node) && node.has_flight && !node_is_live(directory, name))
		names_add(hosts, node.host);
	return false;
}

struct host_search {
	const char *prefix;
	bool (*list)(const struct trace_dir *directory, const char *name, void *hosts);
	struct names *hosts;
};

static bool list_job(const struct trace_dir *jobs, const char *job, void *arg)
{
	const struct host_search *search = arg;
	struct trace_dir directory = { 0 };

	if (*job != '.' && text_copy(directory.state_path, state_file(jobs, "%s", job).path))
		state_file_each(&directory, search->prefix, search->list, search->hosts);
	return false;
}

static void list_jobs(const char *path, struct host_search search)
{
	struct trace_dir jobs = { 0 };

	snprintf(jobs.state_path, sizeof(jobs.state_path), "%s/" STATE_DIRECTORY, path);
	state_file_each(&jobs, "", list_job, &search);
}

void nodes_list_hosts(const char *path, struct names *hosts)
{
	list_jobs(path, (struct host_search){ "node.", list_host, hosts });
}

void nodes_list_killed(const char *path, struct names *hosts)
{
	list_jobs(path, (struct host_search){ "live.", list_if_killed, hosts });
}

struct result_sum {
	struct node_result result;
	char *hosts;
	unsigned int host_count;
};

static bool add_node(const struct trace_dir *directory, const char *name, void *arg)
{
	struct result_sum *total = arg;
	struct node_info node;

	node_read(directory, name, &node);
	node_result_add(&total->result, &node.result);
	total->host_count += !text_list_has(total->hosts, "/", node.host);
	text_list_add(&total->hosts, "/", node.host);
	return false;
}

struct node_result nodes_sum_results(const struct trace_dir *directory, unsigned int *hosts)
{
	struct result_sum total = { .hosts = text_format("%s", "") };

	state_file_each(directory, "node.", add_node, &total);
	free(total.hosts);
	*hosts = total.host_count;
	return total.result;
}
