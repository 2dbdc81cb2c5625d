/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* With --nonblocking, py-spy only reads memory. Without --locals, it prints no variable. */

#include "config.h"

#include "record/daemon/stacks/python.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

/* A longer name is left out, since an event must fit into a sub-buffer. */
#define TEXT_MAX 2048

static bool runs_python(const struct mappings *mappings)
{
	for_each(mapping, mappings->each, mappings->count) {
		const char *name = basename(mapping->path);

		if (mapping->is_executable && (!strncmp(name, "python", strlen("python")) ||
					       !strncmp(name, "libpython", strlen("libpython"))))
			return true;
	}
	return false;
}

static bool run_py_spy(pid_t pid, int output, uint64_t deadline)
{
	pid_t child = fork();
	int status = -1;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(output, STDOUT_FILENO);
		execlp("py-spy", "py-spy", "dump", "--nonblocking", "--json", "--pid",
		       text_format("%d", pid), NULL);
		_exit(EXIT_FAILURE);
	}
	while (child > 0 && !waitpid(child, &status, WNOHANG)) {
		if (clock_now() > deadline) {
			kill(child, SIGKILL);
			break;
		}
		clock_sleep(2 * MILLISECOND);
	}
	return !status;
}

json_t *python_dump(const struct sampled_process *process, uint64_t deadline)
{
	int output = runs_python(&process->mappings) ? memfd_create("py-spy", MFD_CLOEXEC) : -1;
	json_t *dump = NULL;

	if (output < 0)
		return NULL;
	if (run_py_spy(process->pid, output, deadline)) {
		FILE *file = fdopen(output, "r");

		if (file) {
			rewind(file);
			/* A thread's Python ID may not fit a signed integer. */
			dump = json_loadf(file, JSON_DECODE_INT_AS_REAL, NULL);
			fclose(file);
			return dump;
		}
	}
	close(output);
	return NULL;
}

static const char *text_of(const json_t *object, const char *key)
{
	const json_t *text = json_object_get(object, key);

	return json_is_string(text) && json_string_length(text) <= TEXT_MAX ?
		       json_string_value(text) :
		       "";
}

/* Before Python 3.11, py-spy knows a thread's ID only if it may stop the process. */
static bool is_thread(const json_t *dump, const json_t *thread, pid_t inner_tid, bool is_main)
{
	const json_t *id = json_object_get(thread, "os_thread_id");

	if (json_is_number(id))
		return json_number_value(id) == inner_tid;
	return is_main && (json_array_size(dump) == 1 ||
			   !strcmp(text_of(thread, "thread_name"), "MainThread"));
}

size_t python_frames(const json_t *dump, pid_t inner_tid, bool is_main, struct frame_record *frames,
		     size_t capacity)
{
	const json_t *list = NULL, *frame;
	size_t count;

	for (size_t i = 0; !list && i < json_array_size(dump); i++)
		if (is_thread(dump, json_array_get(dump, i), inner_tid, is_main))
			list = json_object_get(json_array_get(dump, i), "frames");
	for (count = 0; count < capacity && (frame = json_array_get(list, count)); count++) {
		double line = json_number_value(json_object_get(frame, "line"));

		frames[count] = (struct frame_record){ 0, text_of(frame, "name"),
						       text_of(frame, "filename"),
						       line > 0 && line <= INT32_MAX ? line : 0 };
	}
	return count;
}
