/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Searches PATH as execvp() does, and reads ELF program headers. */

#include "config.h"

#include "launch/program.h"

#include <dirent.h>
#include <elf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* Where execvp() looks if PATH is not set. */
#define DEFAULT_PATH "/bin:/usr/bin"

static void each_directory_of_list(const char *directories,
				   bool (*visit)(const char *directory, void *), void *arg)
{
	char *list = text_format("%s", directories);

	for (char *rest = list, *directory; (directory = strsep(&rest, ":"));)
		if (visit(*directory ? directory : ".", arg))
			break;
	free(list);
}

void each_directory_of_variable(const char *variable, bool (*visit)(const char *directory, void *),
				void *arg)
{
	const char *directories = getenv(variable);

	if (directories && *directories)
		each_directory_of_list(directories, visit, arg);
}

struct program_search {
	const char *command;
	char *program;
};

static char *real_path_if_executable(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK) ?
		       realpath(path, NULL) :
		       NULL;
}

static bool find_program(const char *directory, void *arg)
{
	struct program_search *search = arg;
	char *path = text_format("%s/%s", directory, search->command);

	search->program = real_path_if_executable(path);
	free(path);
	return search->program;
}

char *program_path(const char *command)
{
	struct program_search search = { .command = command };

	if (strchr(command, '/'))
		return real_path_if_executable(command);
	each_directory_of_list(getenv("PATH") ?: DEFAULT_PATH, find_program, &search);
	return search.program;
}

bool program_is_static(const char *command)
{
	char *path = program_path(command);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	Elf64_Ehdr file;
	Elf64_Phdr segment;
	bool is_static = fd >= 0 && read(fd, &file, sizeof(file)) == sizeof(file) &&
			 !memcmp(file.e_ident, ELFMAG, SELFMAG) &&
			 file.e_ident[EI_CLASS] == ELFCLASS64;

	for (size_t i = 0; is_static && i < file.e_phnum; i++)
		is_static = pread(fd, &segment, sizeof(segment),
				  file.e_phoff + i * file.e_phentsize) == sizeof(segment) &&
			    segment.p_type != PT_INTERP;
	if (fd >= 0)
		close(fd);
	free(path);
	return is_static;
}

int program_exec(char **command)
{
	int error;

	execvp(command[0], command);
	error = errno;
	warn("cannot run %s", command[0]);
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* closefrom() came with glibc 2.34, which is newer than many clusters. */
void program_close_from(int first)
{
	DIR *dir = opendir("/proc/self/fd");
	const struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		int fd = strtol(entry->d_name, NULL, 10);

		if (fd >= first && fd != dirfd(dir))
			close(fd);
	}
	closedir(dir);
}
