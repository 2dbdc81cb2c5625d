/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The helper writes into a file in memory, which is read once it has ended. */

#include "config.h"

#include "record/daemon/stacks/capture.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/daemon/stacks/helper.h"
#include "record/daemon/stacks/thread_status.h"

static void read_threads(int output, struct stacks_record *stacks, struct arena *arena)
{
	uint64_t len;

	lseek(output, 0, SEEK_SET);
	while (read(output, &len, sizeof(len)) == sizeof(len)) {
		char *bytes = memory_resize(NULL, len, 1);

		if (read(output, bytes, len) == (ssize_t)len)
			pack_thread(&(struct packer){ .in = bytes, .arena = arena },
				    arena_push(arena, stacks->threads, stacks->thread_count));
		free(bytes);
	}
}

static bool has_frames(const struct stacks_record *stacks)
{
	return stacks->thread_count && stacks->threads[0].frame_count;
}

/* A process that was dying gives nothing, which must not replace its earlier stacks. */
static void emit_stacks(struct stack_capture *capture, struct job_process *process)
{
	struct process_code *code = process->code;
	const struct recorder_emitter *emitter = code->symbols->recording->emitter;
	struct thread_id main_thread = { process->outer_pid, process->outer_pid };
	struct stacks_record stacks = capture->stacks;
	struct thread_status status;
	struct arena arena = { 0 };

	read_threads(capture->output, &stacks, &arena);
	if (!has_frames(&stacks) && ((has_frames(&code->stacks) && !code->has_resumed) ||
				     !thread_status_read(main_thread, &status))) {
		arena_free(&arena);
		return;
	}
	if (!stacks.thread_count)
		*arena_push(&arena, stacks.threads, stacks.thread_count) = (struct thread_record){
			process->pid, "", "", "",
			.missing = "the recorder's helper failed, or did not finish in time"
		};
	arena_free(&code->stack_arena);
	code->stack_arena = arena;
	code->stacks = stacks;
	code->has_resumed = false;
	process_code_save_mappings(code);
	for_each(thread, stacks.threads, stacks.thread_count)
		for_each(frame, thread->frames, thread->frame_count)
			process_code_emit_symbol(code, frame->address);
	emitter->record_stacks(process->pid, &stacks);
}

static pid_t spawn_helper(pid_t target, int output)
{
	char *pid = text_format("%d", target);
	char *arguments[] = { "efa-recorder", HELPER_ARGUMENT, pid, NULL };
	posix_spawn_file_actions_t actions;
	pid_t helper = 0;

	posix_spawn_file_actions_init(&actions);
	if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
	    posix_spawn(&helper, "/proc/self/exe", &actions, NULL, arguments, environ))
		helper = 0;
	posix_spawn_file_actions_destroy(&actions);
	free(pid);
	return helper;
}

void capture_start(struct stack_capture *capture, struct job_process *process, const char *reason)
{
	const struct recorder_emitter *emitter = process->code->symbols->recording->emitter;

	*capture = (struct stack_capture){
		.output = memfd_create("stacks", MFD_CLOEXEC),
		.target = process->outer_pid,
		.deadline = clock_now() + HELPER_TIMEOUT,
		.stacks = { emitter->trace_clock(), process->watch.progress_time,
			    .reason = reason },
	};
	capture->helper = spawn_helper(capture->target, capture->output);
	if (capture->helper)
		return;
	emit_stacks(capture, process);
	close(capture->output);
}

/* A helper that is stuck in the kernel outlives its SIGKILL, and is reaped by a later call. */
bool capture_poll(struct stack_capture *capture, const struct process_list *processes)
{
	struct job_process *process;

	if (!capture->helper)
		return false;
	if (waitpid(capture->helper, NULL, WNOHANG))
		capture->helper = 0;
	else if (clock_now() < capture->deadline)
		return true;
	else
		kill(capture->helper, SIGKILL);
	if (capture->output < 0)
		return false;
	process = processes_find(processes, capture->target);
	if (process)
		emit_stacks(capture, process);
	close(capture->output);
	capture->output = -1;
	return false;
}
