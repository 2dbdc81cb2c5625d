/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles the events that create, name and end threads. */

#include "config.h"

#include "analysis/system/tasks.h"

#include "analysis/system/cpus.h"
#include "analysis/system/task_state.h"

/* Linux's MAX_PID_NS_LEVEL, plus the initial namespace. */
#define LEVELS_MAX 33
/* LTTNG_WAIT, in lttng-modules' enum lttng_process_status. */
#define STATUS_WAIT 5

/* The indexes of the fields in the rules below. */
enum {
	TID = CPU_ID + 1,
	PID,
	NAME,
	PPID,
	STATUS,
	VTID,
	NS_LEVEL,
	PARENT_TID,
	VTIDS,
	OLD_TID,
	FIELD_COUNT,
};

static struct task *find_task(const struct kernel_state *kernel, uint32_t host, int32_t tid)
{
	return hash_table_get(&kernel->live_tasks, host, (uint64_t)tid);
}

struct task *task_get(struct kernel_state *kernel, int32_t tid)
{
	struct pass *pass = &kernel->pass;
	struct task *task = find_task(kernel, pass->class->host, tid);
	struct thread *thread;

	if (task || tid <= 0)
		return task;
	thread = arena_new(&kernel->results->arena, struct thread);
	*thread = (struct thread){ .number = kernel->results->thread_count,
				   .trace_class = pass->trace_class,
				   .pid = -1,
				   .tid = tid,
				   .vtid = -1,
				   .name = "" };
	task = arena_new(&pass->arena, struct task);
	*task = (struct task){ .thread = thread,
			       .state = { .activity = THREAD_UNKNOWN },
			       .gaps = pass->gaps,
			       .known_until = INT64_MIN,
			       .host = pass->class->host,
			       .ppid = -1 };
	*arena_push(&kernel->results->arena, kernel->results->threads,
		    kernel->results->thread_count) = thread;
	*arena_push(&pass->arena, kernel->tasks, kernel->task_count) = task;
	hash_table_put(&kernel->live_tasks, task->host, tid, task);
	return task;
}

/* A damaged trace could make a thread its own ancestor. The check for that stops at this depth. */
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

/* The state dump has an event for each PID namespace of a thread. `vtid` is from the innermost. */
static void update_vtid(const struct event *event, struct task *task)
{
	uint64_t ns_level = field_signed(event, NS_LEVEL);

	if (field_pid(event, VTID) > 0 && ns_level >= task->ns_level) {
		task->ns_level = ns_level;
		task->thread->vtid = field_pid(event, VTID);
	}
}

/* Updates the event's CPU, and then returns task_get() of the field TID. */
static struct task *get_event_task(struct kernel_state *kernel, const struct event *event)
{
	cpu_of_event(kernel, event);
	return task_get(kernel, field_pid(event, TID));
}

static void on_statedump(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct task *task = get_event_task(kernel, event);

	if (!task)
		return;
	if (field_pid(event, PID) > 0)
		task->thread->pid = field_pid(event, PID);
	task->thread->name = pass_text(&kernel->pass, event, NAME, task->thread->name);
	task->ppid = field_pid(event, PPID);
	update_vtid(event, task);
	set_parent(kernel, task);
	/* Only sleep is certain: the dump does not distinguish running from runnable. */
	if (task->state.activity == THREAD_UNKNOWN && field_signed(event, STATUS) == STATUS_WAIT)
		task_set_off_cpu(kernel, task, THREAD_BLOCKED);
}

static void on_namespace(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct task *task = get_event_task(kernel, event);

	if (task)
		update_vtid(event, task);
}

/* Like get_event_task(), but returns NULL if there is no such task yet. */
static struct task *find_event_task(struct kernel_state *kernel, const struct event *event)
{
	cpu_of_event(kernel, event);
	return find_task(kernel, kernel->pass.class->host, field_pid(event, TID));
}

static void on_fork(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct task *former = find_event_task(kernel, event), *parent, *child;
	uint64_t vtids[LEVELS_MAX];
	size_t levels = field_array(event, VTIDS, vtids, LEVELS_MAX);

	if (former)
		task_retire(kernel, former);
	parent = task_get(kernel, field_pid(event, PARENT_TID));
	child = task_get(kernel, field_pid(event, TID));
	if (!child)
		return;
	if (parent && field_pid(event, PPID) > 0)
		parent->thread->pid = field_pid(event, PPID);
	if (field_pid(event, PID) > 0)
		child->thread->pid = field_pid(event, PID);
	if (levels && vtids[levels - 1] <= INT32_MAX) {
		child->ns_level = levels - 1;
		child->thread->vtid = vtids[levels - 1];
	}
	child->thread->name = pass_text(&kernel->pass, event, NAME, "");
	child->ppid = field_pid(event, PPID);
	set_parent(kernel, child);
	task_set_off_cpu(kernel, child, THREAD_READY);
}

/* If a thread other than the main one calls exec(), it takes over the main thread's tid. */
static void on_exec(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct cpu *cpu = cpu_of_event(kernel, event);
	struct task *task = task_get(kernel, field_pid(event, TID));
	struct task *former = find_task(kernel, cpu->host, field_pid(event, OLD_TID));

	if (!task)
		return;
	task->thread->pid = task->thread->tid;
	if (former && former != task) {
		bool was_on_this_cpu = former->cpu == cpu;

		task->syscall = former->syscall;
		task->is_exiting = false;
		task_retire(kernel, former);
		if (was_on_this_cpu)
			cpu_set_current(kernel, cpu, task);
	}
}

static void on_process_exit(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct task *task = get_event_task(kernel, event);

	if (task) {
		task->thread->name = pass_text(&kernel->pass, event, NAME, task->thread->name);
		task->is_exiting = true;
	}
}

/* sched_process_free can come so late that the tid belongs to a new task, which must stay. */
static void on_process_free(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct task *task = find_event_task(kernel, event);

	if (task && (task->is_exiting || task->state.activity >= THREAD_BLOCKED))
		task_retire(kernel, task);
}

static const struct field_spec statedump_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[TID] = REQUIRED("tid"),
	[PID] = OPTIONAL("pid"),
	[NAME] = OPTIONAL_TEXT("name"),
	[PPID] = OPTIONAL("ppid"),
	[STATUS] = OPTIONAL("status"),
	[VTID] = OPTIONAL("vtid"),
	[NS_LEVEL] = OPTIONAL("ns_level"),
};

static const struct field_spec namespace_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[TID] = REQUIRED("tid"),
	[VTID] = REQUIRED("vtid"),
	[NS_LEVEL] = OPTIONAL("ns_level"),
};

static const struct field_spec fork_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[TID] = REQUIRED("child_tid"),
	[PID] = OPTIONAL("child_pid"),
	[NAME] = OPTIONAL_TEXT("child_comm"),
	[PARENT_TID] = OPTIONAL("parent_tid"),
	[PPID] = OPTIONAL("parent_pid"),
	[VTIDS] = { "vtids", FIELD_PAYLOAD | FIELD_ARRAY },
};

static const struct field_spec process_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[TID] = REQUIRED("tid"),
	[NAME] = OPTIONAL_TEXT("comm"),
	[OLD_TID] = OPTIONAL("old_tid"),
};

static const struct event_rule rules[] = {
	{ "lttng_statedump_process_state", on_statedump, .fields = FIELD_LIST(statedump_fields) },
	{ "lttng_statedump_process_pid_ns", on_namespace, .fields = FIELD_LIST(namespace_fields) },
	{ "sched_process_fork", on_fork, .fields = FIELD_LIST(fork_fields) },
	{ "sched_process_exec", on_exec, .fields = FIELD_LIST(process_fields) },
	{ "sched_process_exit", on_process_exit, .fields = FIELD_LIST(process_fields) },
	{ "sched_process_free", on_process_free, .fields = FIELD_LIST(process_fields) },
	{ 0 },
};

const struct event_source task_source = { .rules = rules };
