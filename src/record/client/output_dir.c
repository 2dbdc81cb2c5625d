/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tells this job's directory from an earlier one's, while all ranks ask at once. */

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

/* How long after the others have ended a rank may still start, where runs look alike. */
#define STRAGGLER_SECONDS 2

/* Room for what LTTng adds to the name. */
#define NAME_LEN_MAX (PATH_MAX - 512)

/* The user may record the kernel beside the job, into directories whose names start so. */
#define KERNEL_DIRECTORY "kernel"

static bool name_run(struct directory *directory, const char *wanted, unsigned int run)
{
	char *base = text_format("%s", wanted), *real = NULL;
	const char *last;
	int len;

	for (size_t end = strlen(base); end > 1 && base[end - 1] == '/';)
		base[--end] = '\0';
	last = strrchr(base, '/') ? strrchr(base, '/') + 1 : base;
	if (run > 1 && (!strcmp(last, ".") || !strcmp(last, "..")))
		real = realpath(base, NULL);
	/* A name must not look like an option in the commands that we suggest. */
	len = snprintf(directory->shown, sizeof(directory->shown), run == 1 ? "%s%s" : "%s%s.%u",
		       *base == '-' ? "./" : "", real ?: base, run);
	directory->moved_on = run > 1;
	free(real);
	free(base);
	errno = ENAMETOOLONG;
	return len < NAME_LEN_MAX;
}

static bool resolve(struct directory *directory, const char *job)
{
	if (!realpath(directory->shown, directory->path))
		return false;
	errno = ENAMETOOLONG;
	return snprintf(directory->state, sizeof(directory->state), "%s/" STATE_DIRECTORY "/%s",
			directory->path, job) < NAME_LEN_MAX;
}

/*
 * Of those who rename a directory that is not empty to one name, only the first succeeds.
 * So the state directory never exists without the name of its job in it.
 */
static int make_state(const struct job *job, const char *state)
{
	char *draft = text_format("%s.%d.%" PRIx64, state, getpid(), clock_read(CLOCK_REALTIME));
	char *inner = text_format("%s/%s", draft, job->id);
	int error = mkdir(draft, 0777) || mkdir(inner, 0777) || rename(draft, state) ? errno : 0;

	if (error)
		disk_remove(draft);
	free(inner);
	free(draft);
	return error == ENOTEMPTY || error == EEXIST ? 0 : error;
}

/* Returns 0, EEXIST if the directory is another job's, or what else is wrong. */
static int claim(struct directory *directory, const struct job *job)
{
	char *state = text_format("%s/" STATE_DIRECTORY, directory->path);
	int error = 0;

	/* A trace that turns up in the search may be from a quicker node of this job. */
	if (access(state, F_OK))
		error = directory_has_trace(directory->path, KERNEL_DIRECTORY) ?
				0 :
				make_state(job, state);
	free(state);
	if (error)
		return error;
	if (access(directory->state, F_OK))
		return EEXIST;

	/* With no launcher, commands that overlap in time are one job. */
	if (job->rank < 0)
		return nodes_all_gone(directory, 0) ? EEXIST : 0;
	/* The run before may have been given up before this rank started. */
	if (job->repeats && nodes_all_gone(directory, STRAGGLER_SECONDS))
		return EEXIST;
	/* A launcher may give each run the same identity, but no run has a rank twice. */
	return state_create(state_file(directory, "rank.%d", job->rank), NULL, 0) ? 0 : errno;
}

bool directory_claim(struct directory *directory, const char *wanted, const struct job *job,
		     struct errmsg *errmsg)
{
	int error = EEXIST;

	for (unsigned int run = 1; error == EEXIST && run <= RUNS_MAX; run++) {
		error = name_run(directory, wanted, run) ? disk_make_directories(directory->shown) :
							   errno;
		if (!error)
			error = resolve(directory, job->id) ? claim(directory, job) : errno;
	}
	if (!error)
		return true;
	*directory->state = '\0';
	return errmsg_set(errmsg, "cannot write in %.900s: %s", directory->shown, strerror(error));
}

static bool find_state(struct directory *directory)
{
	char *state = text_format("%s/" STATE_DIRECTORY, directory->shown);
	DIR *dir = opendir(state);
	const struct dirent *entry;
	bool found = false;

	free(state);
	if (!dir)
		return false;
	while (!found && (entry = readdir(dir)))
		found = *entry->d_name != '.' && resolve(directory, entry->d_name);
	closedir(dir);
	return found;
}

bool directory_each_run(const char *wanted,
			bool (*visit)(const struct directory *directory, void *arg), void *arg)
{
	struct directory directory;

	for (unsigned int run = 1;
	     run <= RUNS_MAX && name_run(&directory, wanted, run) && !access(directory.shown, R_OK);
	     run++)
		if (find_state(&directory) && visit(&directory, arg))
			return true;
	return false;
}

static bool take_if_live(const struct directory *directory, void *found)
{
	*(struct directory *)found = *directory;
	return nodes_any_live(directory);
}

bool directory_find_live(struct directory *directory, const char *wanted, const char *option,
			 struct errmsg *errmsg)
{
	if (access(wanted, R_OK))
		return errmsg_set(errmsg, "cannot read %.900s: %m", wanted);
	if (directory_each_run(wanted, take_if_live, directory))
		return true;
	return errmsg_set(
		errmsg,
		"no job is recording in %s: give the directory of a running `efa-trace record %s`",
		wanted, option);
}

bool directory_first_to_say(const struct directory *directory, const char *topic, bool otherwise)
{
	if (!*directory->state)
		return otherwise;
	return state_create(state_file(directory, "said.%s", topic), NULL, 0) ||
	       (errno != EEXIST && otherwise);
}
