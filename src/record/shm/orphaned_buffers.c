/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Answers a request for a snapshot in the place of a recorder that was killed. */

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

/* Buffers that cannot be saved, as to a full disk, wait this long for another try. */
#define KEEP_SECONDS (24 * 60 * 60)

struct description {
	char shm_path[2 * HOME_PATH_SIZE];
	uint64_t max_size;
	struct directory directory;
	char node[NODE_NAME_SIZE], socket[SOCKET_NAME_SIZE];
};

/* What a search for one trace's remains has come to. */
struct search {
	const struct directory *directory;
	unsigned int number;
	struct errmsg *errmsg;
};

static struct state_file description_of(const struct home *home)
{
	struct state_file file;

	snprintf(file.path, sizeof(file.path), "%s/flight", home->path);
	return file;
}

void remains_describe(const struct home *home, const char *shm_path, uint64_t max_size,
		      const struct directory *directory, const struct node *node)
{
	struct description description = { .max_size = max_size, .directory = *directory };

	text_copy(description.shm_path, shm_path);
	text_copy(description.node, node->name);
	text_copy(description.socket, node->socket);
	if (!state_create(description_of(home), &description, sizeof(description)))
		state_rewrite(description_of(home), &description, sizeof(description));
}

void remains_withdraw(const struct home *home)
{
	unlink(description_of(home).path);
}

bool remains_advise(const char *path, struct errmsg *advice)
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

/* The directory may have been removed, and made again by a later run. */
static bool find_node(const struct description *description, const struct directory *directory,
		      struct node *node)
{
	return node_read(directory, description->node, node) &&
	       !strcmp(node->socket, description->socket) && !node->outcome.finished;
}

/* The nodes of a job that was killed share a snapshot, whichever of them is saved first. */
static unsigned int choose_snapshot(const struct directory *directory, const char *node)
{
	unsigned int number = requests_count(directory);
	struct request request;
	struct errmsg errmsg;

	if (number && request_answer_of(directory, number, node, &errmsg) == ANSWER_NONE)
		return number;
	request = (struct request){ .reason = REASON_CRASH };
	text_copy(request.node, node);
	return request_post(directory, number + 1, &request) || errno == EEXIST ? number + 1 : 0;
}

/* Returns the snapshot's number, or 0. */
static unsigned int save(const struct description *description, const struct directory *directory,
			 const struct node *node, struct errmsg *errmsg)
{
	unsigned int number = choose_snapshot(directory, node->name);
	struct shm_trace trace;
	bool is_saved;
	char *path;

	if (!number)
		return errmsg_set(errmsg, "cannot write in %.900s: %m", directory->shown);
	path = request_node_path(directory, number, node->name);
	/* The recorder may have been in the middle of it. */
	disk_remove(path);
	shm_trace_open(&trace, description->shm_path);
	is_saved = shm_trace_recover(&trace, path, description->max_size, errmsg);
	shm_trace_close(&trace);
	if (is_saved) {
		request_answer(directory, number, node->name, NULL);
		bulletin_withdraw(directory, node->name);
		node_leave(node, directory);
	} else {
		disk_remove(path);
	}
	free(path);
	return is_saved ? number : 0;
}

static bool is_expired(const struct home *home)
{
	struct stat status;

	return stat(home->path, &status) || time(NULL) > status.st_mtime + KEEP_SECONDS;
}

/* The time of the home's last change counts from the first try, however long the job ran. */
static void note_try(const struct home *home)
{
	char *path = text_format("%s/tried", home->path);

	mknod(path, S_IFREG | 0600, 0);
	free(path);
}

static void sweep(struct home *home, void *unused)
{
	struct description description;
	struct errmsg errmsg;
	struct node node;

	(void)unused;
	if (state_read(description_of(home), &description, sizeof(description)) &&
	    find_node(&description, &description.directory, &node) &&
	    !save(&description, &description.directory, &node, &errmsg)) {
		note_try(home);
		if (!is_expired(home))
			return;
	}
	home_remove(home);
}

void remains_sweep(void)
{
	homes_each_deserted(sweep, NULL);
}

static void save_if_wanted(struct home *home, void *arg)
{
	struct search *search = arg;
	struct description description;
	struct node node;
	unsigned int number;

	if (!state_read(description_of(home), &description, sizeof(description)) ||
	    !find_node(&description, search->directory, &node))
		return;
	number = save(&description, search->directory, &node, search->errmsg);
	if (number) {
		search->number = number;
		home_remove(home);
	}
}

unsigned int remains_save(const struct directory *directory, struct errmsg *errmsg)
{
	struct search search = { directory, 0, errmsg };

	*errmsg->text = '\0';
	homes_each_deserted(save_if_wanted, &search);
	return search.number;
}
