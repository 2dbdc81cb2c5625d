/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Who the threads are: their births, IDs, names, parents and ends. */

#include "config.h"

#include "analysis/system/tasks.h"

#include "analysis/system/cpus.h"
#include "analysis/system/task_state.h"

/* Linux's MAX_PID_NS_LEVEL, and the first. */
#define LEVELS_MAX 33
/* Of lttng-modules' enum lttng_process_status. */
#define STATUS_WAIT 5

/* The places of the fields in the rules. */
enum {
	TID = 1,
	PID,
	NAME,
	PPID,
	STATUS,
	VTID,
	LEVEL
};
enum {
	PARENT_TID = PPID,
	PARENT_PID,
	VTIDS
};
enum {
	OLD_TID = PID
};

static struct task *find_task(const struct kernel_state *kernel, uint32_t host, int32_t tid)
{
	return hash_table_get(&kernel->live_tasks, host, (uint64_t)tid);
}

struct task *task_get(struct kernel_state *kernel, int32_t tid)
{
	struct pass *pass = &kernel->pass;
	struct task *task = find_task(kernel, pass->binding->host, tid);
	struct thread *thread;

	if (task || tid <= 0)
		return task;
	thread = arena_new(&kernel->results->arena, struct thread);
	*thread = (struct thread){ .number = kernel->results->thread_count,
				   .trace_class = pass->event->file->trace_class,
				   .pid = -1,
				   .tid = tid,
				   .vtid = -1,
				   .name = "" };
	task = arena_new(&pass->arena, struct task);
	*task = (struct task){ .thread = thread,
			       .state = { .activity = THREAD_UNKNOWN },
			       .gaps = pass->gaps,
			       .known_until = INT64_MIN,
			       .host = pass->binding->host,
			       .ppid = -1 };
	*arena_push(&kernel->results->arena, kernel->results->threads,
		    kernel->results->thread_count) = thread;
	*arena_push(&pass->arena, kernel->tasks, kernel->task_count) = task;
	hash_table_put(&kernel->live_tasks, task->host, tid, task);
	return task;
}

/* A damaged trace could make a thread its own ancestor, which is looked for only this far. */
#define ANCESTORS_MAX 1024

static void set_parent(struct kernel_state *kernel, struct task *task)
{
	struct thread *thread = task->thread;
	const struct task *parent = find_task(
		kernel, task->host, thread->pid == thread->tid ? task->ppid : thread->pid);
	const struct thread *above = parent ? parent->thread : NULL;

	if (thread->parent || !parent)
		return;
	for (int steps = 0; above && above != thread && steps < ANCESTORS_MAX; steps++)
		above = above->parent;
	if (!above)
		thread->parent = parent->thread;
}

void tasks_set_parents(struct kernel_state *kernel)
{
	for_each(task, kernel->tasks, kernel->task_count)
		if (find_task(kernel, (*task)->host, (*task)->thread->tid) == *task)
			set_parent(kernel, *task);
}

void task_retire(struct kernel_state *kernel, struct task *task)
{
	task_set_off_cpu(kernel, task, THREAD_UNKNOWN);
	set_parent(kernel, task);
	hash_table_remove(&kernel->live_tasks, task->host, task->thread->tid);
}

/* The dump tells of each namespace that a thread is in, and it knows itself by the innermost. */
static void update_vtid(const struct pass *pass, struct task *task)
{
	if (pass_id(pass, VTID) > 0 && pass_number(pass, LEVEL) >= task->ns_level) {
		task->ns_level = pass_number(pass, LEVEL);
		task->thread->vtid = pass_id(pass, VTID);
	}
}

static struct task *get_event_task(struct pass *pass)
{
	cpu_of_event(kernel_of(pass));
	return task_get(kernel_of(pass), pass_id(pass, TID));
}

static void on_statedump(struct pass *pass)
{
	struct task *task = get_event_task(pass);

	if (!task)
		return;
	if (pass_id(pass, PID) > 0)
		task->thread->pid = pass_id(pass, PID);
	task->thread->name = pass_text(pass, NAME, task->thread->name);
	task->ppid = pass_id(pass, PPID);
	update_vtid(pass, task);
	set_parent(kernel_of(pass), task);
	/* The dump does not tell a thread that runs from one that could. */
	if (task->state.activity == THREAD_UNKNOWN && pass_number(pass, STATUS) == STATUS_WAIT)
		task_set_off_cpu(kernel_of(pass), task, THREAD_BLOCKED);
}

static void on_namespace(struct pass *pass)
{
	struct task *task = get_event_task(pass);

	if (task)
		update_vtid(pass, task);
}

/* Returns the one that the event names, if it is alive. */
static struct task *find_event_task(struct pass *pass)
{
	cpu_of_event(kernel_of(pass));
	return find_task(kernel_of(pass), pass->binding->host, pass_id(pass, TID));
}

static void on_fork(struct pass *pass)
{
	struct kernel_state *kernel = kernel_of(pass);
	struct task *former = find_event_task(pass), *parent, *child;
	uint64_t vtids[LEVELS_MAX];
	size_t levels = pass_array(pass, VTIDS, vtids, LEVELS_MAX);

	if (former)
		task_retire(kernel, former);
	parent = task_get(kernel, pass_id(pass, PARENT_TID));
	child = task_get(kernel, pass_id(pass, TID));
	if (!child)
		return;
	if (parent && pass_id(pass, PARENT_PID) > 0)
		parent->thread->pid = pass_id(pass, PARENT_PID);
	if (pass_id(pass, PID) > 0)
		child->thread->pid = pass_id(pass, PID);
	if (levels && vtids[levels - 1] <= INT32_MAX) {
		child->ns_level = levels - 1;
		child->thread->vtid = vtids[levels - 1];
	}
	child->thread->name = pass_text(pass, NAME, "");
	child->ppid = pass_id(pass, PARENT_PID);
	set_parent(kernel, child);
	task_set_off_cpu(kernel, child, THREAD_READY);
}

/* A thread that is not its process's first takes over the ID of that one. */
static void on_exec(struct pass *pass)
{
	struct kernel_state *kernel = kernel_of(pass);
	struct cpu *cpu = cpu_of_event(kernel);
	struct task *task = task_get(kernel, pass_id(pass, TID));
	struct task *former = find_task(kernel, cpu->host, pass_id(pass, OLD_TID));

	if (!task)
		return;
	task->thread->pid = task->thread->tid;
	if (former && former != task) {
		bool was_here = former->cpu == cpu;

		task->syscall = former->syscall;
		task->is_exiting = false;
		task_retire(kernel, former);
		if (was_here)
			cpu_set_current(kernel, cpu, task);
	}
}

static void on_process_exit(struct pass *pass)
{
	struct task *task = get_event_task(pass);

	if (task) {
		task->thread->name = pass_text(pass, NAME, task->thread->name);
		task->is_exiting = true;
	}
}

/* This comes late, and the ID may be another's by then. */
static void on_process_free(struct pass *pass)
{
	struct task *task = find_event_task(pass);

	if (task && (task->is_exiting || task->state.activity >= THREAD_BLOCKED))
		task_retire(kernel_of(pass), task);
}

/* clang-format off */
const struct rule task_rules[] = {
	KERNEL_RULE("lttng_statedump_process_state", on_statedump, NEED("tid"), MAYBE("pid"),
		    MAYBE_TEXT("name"), MAYBE("ppid"), MAYBE("status"), MAYBE("vtid"), MAYBE("ns_level")),
	KERNEL_RULE("lttng_statedump_process_pid_ns", on_namespace, NEED("tid"), [VTID] = NEED("vtid"),
		    MAYBE("ns_level")),
	KERNEL_RULE("sched_process_fork", on_fork, NEED("child_tid"), MAYBE("child_pid"),
		    MAYBE_TEXT("child_comm"), MAYBE("parent_tid"), MAYBE("parent_pid"),
		    { "vtids", FIELD_ARRAY | FIELD_OPTIONAL }),
	KERNEL_RULE("sched_process_exec", on_exec, NEED("tid"), MAYBE("old_tid")),
	KERNEL_RULE("sched_process_exit", on_process_exit, NEED("tid"), [NAME] = MAYBE_TEXT("comm")),
	KERNEL_RULE("sched_process_free", on_process_free, NEED("tid")),
	{ 0 },
};
/* clang-format on */
