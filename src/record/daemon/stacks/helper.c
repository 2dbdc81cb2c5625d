/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each thread is written as soon as it is done, so that a helper that is killed leaves a part. */

#include "config.h"

#include "record/daemon/stacks/helper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/program.h"
#include "record/daemon/stacks/python.h"
#include "record/daemon/stacks/unwind.h"

#define PYTHON_TIMEOUT (2 * SECOND)
/* After this time, the remaining threads get only their state. */
#define SAMPLING_TIMEOUT (4 * SECOND)

struct listed_thread {
	pid_t tid;
	struct thread_status status;
};

struct helper {
	struct sampled_process process;
	/* Why no thread can be sampled, or NULL. */
	const char *failure;
	struct unwinder unwinder;
	struct sample sample;
	json_t *python;
	uint64_t deadline;
	struct listed_thread *threads;
	size_t thread_count;
	struct arena arena;
};

void pack_thread(struct packer *packer, struct thread_record *thread)
{
	pack_value(packer, *thread);
	pack_string(packer, &thread->name);
	pack_string(packer, &thread->state);
	pack_string(packer, &thread->wchan);
	pack_string(packer, &thread->missing);
	pack_array(packer, thread->frames, thread->frame_count);
	for_each(frame, thread->frames, thread->frame_count) {
		pack_string(packer, &frame->function);
		pack_string(packer, &frame->file);
	}
}

static void write_thread(struct thread_record *thread)
{
	struct packer packer = { 0 };
	uint64_t len;

	pack_thread(&packer, thread);
	len = packer.out.len;
	if (write(STDOUT_FILENO, &len, sizeof(len)) != sizeof(len) ||
	    write(STDOUT_FILENO, packer.out.data, len) != (ssize_t)len)
		_exit(EXIT_FAILURE);
	buffer_free(&packer.out);
}

/* The kernel lists the main thread first. */
static void list_threads(struct helper *helper)
{
	char *path = text_format("/proc/%d/task", helper->process.pid);
	DIR *tasks = opendir(path);

	for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
		struct listed_thread thread = { .tid = strtol(entry->d_name, NULL, 10) };

		if (thread.tid &&
		    thread_status_read((struct thread_id){ helper->process.pid, thread.tid },
				       &thread.status))
			*arena_push(&helper->arena, helper->threads, helper->thread_count) = thread;
	}
	if (tasks)
		closedir(tasks);
	free(path);
}

static const char *open_process(struct helper *helper)
{
	struct sampled_process *process = &helper->process;
	char *path = text_format("/proc/%d/mem", process->pid);
	int error;

	process->memory_fd = open(path, O_RDONLY | O_CLOEXEC);
	error = errno;
	free(path);
	if (process->memory_fd < 0)
		return sample_error_text(error);
	if (!mappings_read(&process->mappings, process->pid, false) ||
	    !unwinder_open(&helper->unwinder, process))
		return "the process's binaries could not be read";
	return NULL;
}

/*
 * /proc gives only the stack pointer and the program counter. If a frame needs another register,
 * the thread is stopped after all, provided that its call allows that.
 */
static const char *find_addresses(struct helper *helper, const struct listed_thread *thread,
				  struct return_addresses *addresses)
{
	struct sample *sample = &helper->sample;
	const char *failure;

	if (helper->failure || clock_now() > helper->deadline)
		return helper->failure ?: "the time for this process's stacks ran out";
	failure = sample_take(sample, &helper->process, thread->tid, thread->status,
			      helper->deadline);
	if (failure || unwind(&helper->unwinder, sample, addresses))
		return failure;
	if (sample->may_stop && addresses->count < FRAMES_MAX) {
		failure = sample_take_stopped(sample, &helper->process, thread->tid);
		if (failure || unwind(&helper->unwinder, sample, addresses))
			return failure;
	}
	if (addresses->count == FRAMES_MAX)
		return "the stack is deeper";
	return sample->registers.has_all ?
		       "the outer frames could not be unwound" :
		       "the outer frames need a stop, which could have interrupted the thread's call";
}

/* Python's frames go inside the innermost call of its interpreter, or else last. */
static void merge_frames(const struct helper *helper, const struct return_addresses *addresses,
			 bool is_main, struct thread_record *record)
{
	static const char interpreter[] = "_PyEval_EvalFrame";
	struct frame_record python[FRAMES_MAX];
	size_t count = python_frames(helper->python, record->tid, is_main, python, FRAMES_MAX);

	for (size_t i = 0; i <= addresses->count; i++) {
		if (count && (i == addresses->count ||
			      !strncmp(unwinder_function(&helper->unwinder, addresses->each[i]),
				       interpreter, strlen(interpreter)))) {
			memcpy(record->frames + record->frame_count, python,
			       count * sizeof(*python));
			record->frame_count += count;
			count = 0;
		}
		if (i < addresses->count)
			record->frames[record->frame_count++] =
				(struct frame_record){ addresses->each[i], "", "", 0 };
	}
}

static const char *state_name(char state)
{
	return state == 'R'		    ? "running" :
	       state == 'D'		    ? "uninterruptible" :
	       state == 'T' || state == 't' ? "stopped" :
					      "sleeping";
}

static void take_stack(struct helper *helper, const struct listed_thread *thread)
{
	struct thread_id id = { helper->process.pid, thread->tid };
	struct frame_record frames[2 * FRAMES_MAX];
	struct return_addresses addresses = { .count = 0 };
	struct thread_record record;
	struct thread_status status;
	char wchan[128];

	if (!thread_status_read(id, &status))
		return;
	thread_file_read(id, "wchan", wchan, sizeof(wchan));
	record =
		(struct thread_record){ .tid = status.inner_tid,
					.name = status.name,
					.state = state_name(status.state),
					.wchan = strcmp(wchan, "0") ? wchan : "",
					.missing = find_addresses(helper, thread, &addresses) ?: "",
					.frames = frames };
	merge_frames(helper, &addresses, id.tid == id.pid, &record);
	write_thread(&record);
}

/* The first status of every thread is read at the start, so that they are all watched at once. */
void helper_run(pid_t pid)
{
	static struct helper helper;
	uint64_t start = clock_now();

	prctl(PR_SET_NAME, "efa-stacks");
	signal(SIGALRM, SIG_DFL);
	alarm(HELPER_TIMEOUT / SECOND);
	program_close_from(STDERR_FILENO + 1);
	helper.process.pid = pid;
	helper.deadline = start + SAMPLING_TIMEOUT;
	list_threads(&helper);
	helper.failure = open_process(&helper);
	helper.python = python_dump(&helper.process, start + PYTHON_TIMEOUT);
	for_each(thread, helper.threads, helper.thread_count)
		take_stack(&helper, thread);
	_exit(EXIT_SUCCESS);
}
