/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes the snapshot, its reply and the node's result in the place of the killed recorder. */

#include "config.h"

#include "record/shm/orphaned_buffers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "record/protocol/disk.h"
#include "record/protocol/node_stats.h"
#include "record/protocol/snapshot_request.h"
#include "record/protocol/state_file.h"
#include "record/shm/shm_trace.h"

/* How long buffers that cannot be saved, as on a full disk, are kept for another try. */
#define KEEP_SECONDS (24 * 60 * 60)

struct flight_manifest {
	char shm_path[2 * RUNTIME_DIR_PATH_SIZE];
	uint64_t max_size;
	struct trace_dir directory;
	char node[NODE_NAME_SIZE], socket_name[SOCKET_NAME_SIZE];
};

/* The state of orphaned_buffers_save(). */
struct orphan_search {
	const struct trace_dir *directory;
	unsigned int number;
	struct errmsg *errmsg;
};

static struct state_file manifest_file(const struct runtime_dir *runtime_dir)
{
	struct state_file file;

	snprintf(file.path, sizeof(file.path), "%s/flight", runtime_dir->path);
	return file;
}

void orphaned_buffers_write_manifest(const struct runtime_dir *runtime_dir, const char *shm_path,
				     uint64_t max_size, const struct trace_dir *directory,
				     const struct node_info *node)
{
	struct flight_manifest manifest = { .max_size = max_size, .directory = *directory };

	text_copy(manifest.shm_path, shm_path);
	text_copy(manifest.node, node->name);
	text_copy(manifest.socket_name, node->socket_name);
	if (!state_file_create(manifest_file(runtime_dir), &manifest, sizeof(manifest)))
		state_file_rewrite(manifest_file(runtime_dir), &manifest, sizeof(manifest));
}

void orphaned_buffers_remove_manifest(const struct runtime_dir *runtime_dir)
{
	unlink(manifest_file(runtime_dir).path);
}

bool orphaned_buffers_advise(const char *path, struct errmsg *advice)
{
	struct names hosts = { 0 };
	size_t count;
	char *word = text_shell_word(path);

	nodes_list_killed(path, &hosts);
	count = names_count(&hosts);
	if (count)
		errmsg_set(
			advice,
			"the flight recorder of %s%s was killed before it could save: run "
			"`efa-trace snapshot %.600s` on %s, as the job's user, to recover it from "
			"/dev/shm",
			hosts.each[0], count > 1 ? " and others" : "", word,
			count > 1 ? "each of the job's nodes" : "that node");
	names_free(&hosts);
	free(word);
	return count;
}

/*
 * Returns whether the manifest's node is unfinished in `directory`. The socket's name is compared
 * since the directory may have been removed, and created again by a later run.
 */
static bool find_node(const struct flight_manifest *manifest, const struct trace_dir *directory,
		      struct node_info *node)
{
	return node_read(directory, manifest->node, node) &&
	       !strcmp(node->socket_name, manifest->socket_name) &&
	       !node->result.finished_recorders;
}

/* The nodes of a job that was killed share a snapshot, whichever of them is saved first. */
static unsigned int choose_snapshot_number(const struct trace_dir *directory, const char *node)
{
	unsigned int number = snapshot_request_count(directory);
	struct snapshot_request request;
	struct errmsg errmsg;

	if (number && snapshot_reply_read(directory, number, node, &errmsg) == REPLY_NONE)
		return number;
	request = (struct snapshot_request){ .reason = REASON_CRASH };
	text_copy(request.node, node);
	return snapshot_request_post(directory, number + 1, &request) || errno == EEXIST ?
		       number + 1 :
		       0;
}

/* Returns the snapshot's number, or 0. */
static unsigned int save_snapshot(const struct flight_manifest *manifest,
				  const struct trace_dir *directory, const struct node_info *node,
				  struct errmsg *errmsg)
{
	unsigned int number = choose_snapshot_number(directory, node->name);
	struct shm_trace trace;
	bool is_saved;
	char *path;

	if (!number)
		return errmsg_set(errmsg, "cannot write in %.900s: %m", directory->display_path);
	path = snapshot_node_path(directory, number, node->name);
	/* The recorder may have been killed in the middle of writing this snapshot. */
	disk_remove_tree(path);
	shm_trace_open(&trace, manifest->shm_path);
	is_saved = shm_trace_recover(&trace, path, manifest->max_size, errmsg);
	shm_trace_close(&trace);
	if (is_saved) {
		snapshot_reply_write(directory, number, node->name, NULL);
		node_stats_remove(directory, node->name);
		node_finish(node, directory);
	} else {
		disk_remove_tree(path);
	}
	free(path);
	return is_saved ? number : 0;
}

static bool is_expired(const struct runtime_dir *runtime_dir)
{
	struct stat status;

	return stat(runtime_dir->path, &status) || time(NULL) > status.st_mtime + KEEP_SECONDS;
}

/*
 * Creating the file sets the directory's mtime, once. So KEEP_SECONDS counts from the first
 * attempt, however long the job ran.
 */
static void mark_first_attempt(const struct runtime_dir *runtime_dir)
{
	char *path = text_format("%s/tried", runtime_dir->path);

	mknod(path, S_IFREG | 0600, 0);
	free(path);
}

static void save_or_expire(struct runtime_dir *runtime_dir, void *unused)
{
	struct flight_manifest manifest;
	struct errmsg errmsg;
	struct node_info node;

	(void)unused;
	if (state_file_read(manifest_file(runtime_dir), &manifest, sizeof(manifest)) &&
	    find_node(&manifest, &manifest.directory, &node) &&
	    !save_snapshot(&manifest, &manifest.directory, &node, &errmsg)) {
		mark_first_attempt(runtime_dir);
		if (!is_expired(runtime_dir))
			return;
	}
	runtime_dir_remove(runtime_dir);
}

void orphaned_buffers_save_all(void)
{
	runtime_dir_each_orphaned(save_or_expire, NULL);
}

static void save_if_of_trace(struct runtime_dir *runtime_dir, void *arg)
{
	struct orphan_search *search = arg;
	struct flight_manifest manifest;
	struct node_info node;
	unsigned int number;

	if (!state_file_read(manifest_file(runtime_dir), &manifest, sizeof(manifest)) ||
	    !find_node(&manifest, search->directory, &node))
		return;
	number = save_snapshot(&manifest, search->directory, &node, search->errmsg);
	if (number) {
		search->number = number;
		runtime_dir_remove(runtime_dir);
	}
}

unsigned int orphaned_buffers_save(const struct trace_dir *directory, struct errmsg *errmsg)
{
	struct orphan_search search = { directory, 0, errmsg };

	*errmsg->text = '\0';
	runtime_dir_each_orphaned(save_if_of_trace, &search);
	return search.number;
}
