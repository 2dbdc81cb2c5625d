/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tells this job's directory from an earlier run's, without a lock, while all ranks ask at once. */

#include "config.h"

#include "record/client/output_dir.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/has_trace.h"
#include "record/protocol/disk.h"
#include "record/protocol/node_registry.h"
#include "record/protocol/state_file.h"

#define RUNS_MAX 10000

/*
 * If the launcher reuses its ID: a rank that starts this long after all others have ended belongs
 * to a new run.
 */
#define LATE_RANK_SECONDS 2

/* Leaves room for what LTTng appends to the path. */
#define NAME_LEN_MAX (PATH_MAX - 512)

/* Directories with this prefix may hold the user's own kernel trace, and do not count as a run. */
#define KERNEL_DIRECTORY "kernel"

static bool set_display_path(struct trace_dir *directory, const char *output, unsigned int run)
{
	char *base = text_format("%s", output), *real = NULL;
	const char *last;
	int len;

	for (size_t end = strlen(base); end > 1 && base[end - 1] == '/';)
		base[--end] = '\0';
	last = strrchr(base, '/') ? strrchr(base, '/') + 1 : base;
	if (run > 1 && (!strcmp(last, ".") || !strcmp(last, "..")))
		real = realpath(base, NULL);
	/* A path must not look like an option in the commands that efa-trace suggests. */
	len = snprintf(directory->display_path, sizeof(directory->display_path),
		       run == 1 ? "%s%s" : "%s%s.%u", *base == '-' ? "./" : "", real ?: base, run);
	directory->has_run_suffix = run > 1;
	free(real);
	free(base);
	errno = ENAMETOOLONG;
	return len < NAME_LEN_MAX;
}

static bool set_real_paths(struct trace_dir *directory, const char *job)
{
	if (!realpath(directory->display_path, directory->path))
		return false;
	errno = ENAMETOOLONG;
	return snprintf(directory->state_path, sizeof(directory->state_path),
			"%s/" STATE_DIRECTORY "/%s", directory->path, job) < NAME_LEN_MAX;
}

/*
 * Creates the state directory with the job's subdirectory already in it, in one atomic step. If
 * several processes rename a non-empty directory to the same name, only the first succeeds.
 */
static int create_state_directory(const struct job_identity *job, const char *state)
{
	char *temporary =
		text_format("%s.%d.%" PRIx64, state, getpid(), clock_read(CLOCK_REALTIME));
	char *inner = text_format("%s/%s", temporary, job->id);
	int error = mkdir(temporary, 0777) || mkdir(inner, 0777) || rename(temporary, state) ?
			    errno :
			    0;

	if (error)
		disk_remove_tree(temporary);
	free(inner);
	free(temporary);
	return error == ENOTEMPTY || error == EEXIST ? 0 : error;
}

/* Returns 0, EEXIST if the directory is another job's, or another errno. */
static int claim(struct trace_dir *directory, const struct job_identity *job)
{
	char *state = text_format("%s/" STATE_DIRECTORY, directory->path);
	int error = 0;

	/* A trace that is found here may be from a faster node of this job, so look again below. */
	if (access(state, F_OK))
		error = directory_has_trace(directory->path, KERNEL_DIRECTORY) ?
				0 :
				create_state_directory(job, state);
	free(state);
	if (error)
		return error;
	if (access(directory->state_path, F_OK))
		return EEXIST;

	/* With no launcher, commands that overlap in time are one job. */
	if (job->rank < 0)
		return nodes_all_ended(directory, 0) ? EEXIST : 0;
	/* The previous run may have been aborted before it had started this rank. */
	if (job->id_is_reused && nodes_all_ended(directory, LATE_RANK_SECONDS))
		return EEXIST;
	/* A launcher may give each run the same ID, but no run has a rank twice. */
	return state_file_create(state_file(directory, "rank.%d", job->rank), NULL, 0) ? 0 : errno;
}

bool output_dir_claim(struct trace_dir *directory, const char *output,
		      const struct job_identity *job, struct errmsg *errmsg)
{
	int error = EEXIST;

	for (unsigned int run = 1; error == EEXIST && run <= RUNS_MAX; run++) {
		error = set_display_path(directory, output, run) ?
				disk_make_directories(directory->display_path) :
				errno;
		if (!error)
			error = set_real_paths(directory, job->id) ? claim(directory, job) : errno;
	}
	if (!error)
		return true;
	*directory->state_path = '\0';
	return errmsg_set(errmsg, "cannot write in %.900s: %s", directory->display_path,
			  strerror(error));
}

static bool find_state_directory(struct trace_dir *directory)
{
	char *state = text_format("%s/" STATE_DIRECTORY, directory->display_path);
	DIR *dir = opendir(state);
	const struct dirent *entry;
	bool found = false;

	free(state);
	if (!dir)
		return false;
	while (!found && (entry = readdir(dir)))
		found = *entry->d_name != '.' && set_real_paths(directory, entry->d_name);
	closedir(dir);
	return found;
}

bool output_dir_each_run(const char *output,
			 bool (*visit)(const struct trace_dir *directory, void *arg), void *arg)
{
	struct trace_dir directory;

	for (unsigned int run = 1; run <= RUNS_MAX && set_display_path(&directory, output, run) &&
				   !access(directory.display_path, R_OK);
	     run++)
		if (find_state_directory(&directory) && visit(&directory, arg))
			return true;
	return false;
}

static bool copy_if_live(const struct trace_dir *directory, void *found)
{
	*(struct trace_dir *)found = *directory;
	return nodes_any_live(directory);
}

bool output_dir_find_live(struct trace_dir *directory, const char *output, const char *option,
			  struct errmsg *errmsg)
{
	if (access(output, R_OK))
		return errmsg_set(errmsg, "cannot read %.900s: %m", output);
	if (output_dir_each_run(output, copy_if_live, directory))
		return true;
	return errmsg_set(
		errmsg,
		"no job is recording in %s: give the directory of a running `efa-trace record %s`",
		output, option);
}

bool output_dir_claim_message(const struct trace_dir *directory, const char *topic, bool fallback)
{
	if (!*directory->state_path)
		return fallback;
	return state_file_create(state_file(directory, "said.%s", topic), NULL, 0) ||
	       (errno != EEXIST && fallback);
}
