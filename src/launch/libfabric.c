/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Asks the dynamic loader which libfabric a program would get. Loading it
 * ourselves would run its constructors, which can take a fifth of a second.
 */

#include "config.h"

#include "launch/libfabric.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/program.h"

/* Does not return. With --list the loader maps the libraries and runs none of their code. */
static void exec_loader(const char *program, int output)
{
	/* libfabric goes last, so that one which the user preloads wins here too. */
	char *preload = text_format("%s:%s", getenv("LD_PRELOAD") ?: "", LIBFABRIC_SONAME);
	int null = open("/dev/null", O_WRONLY);
	Dl_info loader;

	if (null >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(null, STDERR_FILENO) >= 0 &&
	    dladdr((void *)getauxval(AT_BASE), &loader) && !setenv("LD_PRELOAD", preload, 1))
		execl(loader.dli_fname, loader.dli_fname, "--list", program, NULL);
	_exit(EXIT_FAILURE);
}

/* A line is "\tNAME => FILE (0x...)", or "\tFILE (0x...)" for a preloaded path. */
static char *read_listing(FILE *listing)
{
	char *line = NULL, *file = NULL;
	size_t size = 0;

	while (getline(&line, &size, listing) > 0) {
		char *arrow = strstr(line, " => ");

		if (file || fnmatch("\t*/libfabric.so* (0x*)\n", line, 0) != 0)
			continue;
		*strrchr(line, ' ') = '\0';
		file = realpath(arrow ? arrow + strlen(" => ") : line + 1, NULL);
	}
	free(line);
	return file;
}

/*
 * Returns the libfabric that `program` would load, or NULL. Preloading the soname finds it by the
 * program's own search path, even if only one of its plug-ins needs libfabric.
 */
static char *libfabric_of(const char *program)
{
	char *file = NULL;
	FILE *listing;
	int ends[2];
	pid_t child;

	if (!program || pipe2(ends, O_CLOEXEC))
		return NULL;
	child = fork();
	if (!child)
		exec_loader(program, ends[1]);
	close(ends[1]);
	listing = fdopen(ends[0], "r");
	if (listing) {
		file = read_listing(listing);
		fclose(listing);
	} else {
		close(ends[0]);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
	return file;
}

char *libfabric_fallback_path(void)
{
	char directories[] = LIBFABRIC_DIRECTORIES, *rest = directories, *file = NULL;

	while (rest && !file) {
		char *path = text_format("%s/" LIBFABRIC_SONAME, strsep(&rest, ":"));

		file = realpath(path, NULL);
		free(path);
	}
	return file;
}

void libfabric_add_default_directory(char **list, const char *command)
{
	char *program = command ? program_path(command) : NULL;
	char *library = libfabric_of(program), *directory;

	free(program);
	/* The command may be a script, which has no libraries to list. */
	if (!library) {
		program = realpath("/proc/self/exe", NULL);
		library = libfabric_of(program) ?: libfabric_fallback_path();
		free(program);
	}
	if (!library)
		return;
	directory = text_format("%s/libfabric", dirname(library));
	text_list_add(list, ":", directory);
	free(directory);
	free(library);
}

static bool add_if_providers(const char *directory, void *list)
{
	DIR *dir = opendir(directory);
	const struct dirent *entry;

	if (!dir)
		return false;
	while ((entry = readdir(dir)))
		if (!fnmatch("lib*-fi.so", entry->d_name, 0))
			text_list_add(list, ":", directory);
	closedir(dir);
	return false;
}

void libfabric_add_library_directories(char **list)
{
	each_directory_of_variable("LD_LIBRARY_PATH", add_if_providers, list);
}
