/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Thin wrappers of liblttng-ctl, with the workarounds that each release of LTTng needs. */

#include "config.h"

#include "record/daemon/lttng/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lttng/lttng.h>

#include "base/clock.h"
#include "record/daemon/lttng/version.h"
#include "record/protocol/disk.h"

/* The switch timer. If the whole node dies, events older than this are on disk. */
#define FLUSH_US 1000000

/*
 * Writing the metadata also puts LTTng to sleep for 200 ms, which is best done while the job runs.
 */
#define METADATA_CHANNEL "metadata"

/*
 * The switch timer of metadata, and of counters, which come in bursts. An idle timer writes
 * nothing.
 */
#define QUICK_FLUSH_US 100000

/* How often LTTng 2.15 and later look for an event that a dead process has left unfinished. */
#define WATCHDOG_US 50000

#define DRAIN_TIMEOUT (100 * SECOND)
/* On a full disk, metadata that cannot be written stays pending for ever. */
#define FULL_DISK_DRAIN_TIMEOUT (2 * SECOND)

static struct lttng_domain user_space = { .type = LTTNG_DOMAIN_UST,
					  .buf_type = LTTNG_BUFFER_PER_UID };

/* `result` is 0 or more on success, or else a negated enum lttng_error_code. */
static bool check_result(int result, const char *what, struct errmsg *errmsg)
{
	return result >= 0 ||
	       errmsg_set(errmsg, SESSION_ERROR_PREFIX "%s: %s", what, lttng_strerror(result));
}

/* As check_result(), for the calls that return the enum itself. */
static bool check_code(enum lttng_error_code code, const char *what, struct errmsg *errmsg)
{
	return check_result(code == LTTNG_OK ? 0 : -(int)code, what, errmsg);
}

static bool enable_channel(struct ust_session *session, const char *name, struct ring_geometry ring,
			   enum channel_mode mode, struct errmsg *errmsg)
{
	struct lttng_channel *channel = lttng_channel_create(&user_space);
	int result;

	if (!channel)
		return check_result(-LTTNG_ERR_NOMEM, "make a channel", errmsg);
	text_copy(channel->name, name);
	channel->enabled = 1;
	channel->attr.subbuf_size = ring.subbuffer_size;
	channel->attr.num_subbuf = ring.subbuffer_count;
	channel->attr.overwrite = mode == MODE_OVERWRITE;
	channel->attr.switch_timer_interval = mode == MODE_DISCARD ? FLUSH_US : 0;
	if (!strcmp(name, METADATA_CHANNEL) || mode == MODE_BLOCK)
		channel->attr.switch_timer_interval = QUICK_FLUSH_US;
	lttng_channel_set_monitor_timer_interval(channel, 0);
#if LTTNG_SINCE(15)
	lttng_channel_set_watchdog_timer_interval(channel, WATCHDOG_US);
#endif
	lttng_channel_set_blocking_timeout(channel, mode == MODE_BLOCK ? 10 * FLUSH_US : 0);
	result = lttng_enable_channel(session->handle, channel);
	lttng_channel_destroy(channel);
	return check_result(result, "make a channel", errmsg);
}

void session_init(struct ust_session *session, const char *format, ...)
{
	va_list args;

	*session = (struct ust_session){ 0 };
	va_start(args, format);
	vsnprintf(session->name, sizeof(session->name), format, args);
	va_end(args);
}

void session_forget_handles(struct ust_session *session)
{
	session->handle = NULL;
	session->tracker = NULL;
	session->shm = (struct shm_trace){ 0 };
}

bool session_create(struct ust_session *session, struct errmsg *errmsg)
{
	struct lttng_session_descriptor *descriptor;
	enum lttng_error_code code = LTTNG_ERR_INVALID;

	session->handle = lttng_create_handle(session->name, &user_space);
	descriptor = *session->output ?
			     lttng_session_descriptor_local_create(session->name, session->output) :
			     lttng_session_descriptor_snapshot_create(session->name);
	if (descriptor)
		code = lttng_create_session_ext(descriptor);
	lttng_session_descriptor_destroy(descriptor);
	return check_code(code, "create a session", errmsg) &&
	       (!*session->shm_path ||
		check_result(lttng_set_session_shm_path(session->name, session->shm_path),
			     "place its buffers", errmsg));
}

/* Call after the first channel exists. Otherwise LTTng 2.16 uses per-process buffers. */
static bool init_pid_tracker(struct ust_session *session, struct errmsg *errmsg)
{
	enum lttng_error_code code = lttng_session_get_tracker_handle(
		session->name, LTTNG_DOMAIN_UST, LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID,
		&session->tracker);

	if (code == LTTNG_OK && lttng_process_attr_tracker_handle_set_tracking_policy(
					session->tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET))
		code = LTTNG_ERR_UNK;
	return check_code(code, "tell processes apart", errmsg);
}

/* From LTTng 2.14 the metadata channel cannot be configured; see session_flush_metadata(). */
bool session_set_metadata_timer(struct ust_session *session, struct errmsg *errmsg)
{
	return LTTNG_SINCE(14) || enable_channel(session, METADATA_CHANNEL,
						 (struct ring_geometry){ sysconf(_SC_PAGESIZE), 2 },
						 MODE_DISCARD, errmsg);
}

/* The daemon writes the metadata when it untracks a process, so untrack ourselves for a moment. */
void session_flush_metadata(struct ust_session *session)
{
	uint64_t size = shm_trace_metadata_size(&session->shm);

	if (size == session->metadata_size || !LTTNG_SINCE(14))
		return;
	session->metadata_size = size;
	session_untrack(session, getpid());
	session_track(session, getpid());
}

bool session_add_channel(struct ust_session *session, const char *channel,
			 struct ring_geometry ring, enum channel_mode mode, struct errmsg *errmsg)
{
	struct lttng_event_context pid = { .ctx = LTTNG_EVENT_CONTEXT_VPID };
	struct lttng_event_context tid = { .ctx = LTTNG_EVENT_CONTEXT_VTID };

	return enable_channel(session, channel, ring, mode, errmsg) &&
	       (session->tracker || init_pid_tracker(session, errmsg)) &&
	       check_result(lttng_add_context(session->handle, &pid, NULL, channel), "add vpid",
			    errmsg) &&
	       check_result(lttng_add_context(session->handle, &tid, NULL, channel), "add vtid",
			    errmsg);
}

bool session_add_events(struct ust_session *session, const char *channel, const char *pattern,
			const char *const *except, const char *filter, struct errmsg *errmsg)
{
	struct lttng_event rule = { .type = LTTNG_EVENT_TRACEPOINT,
				    .loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL,
				    .loglevel = -1 };
	int count = 0, result;

	text_copy(rule.name, pattern);
	while (except && except[count])
		count++;
	result = lttng_enable_event_with_exclusions(session->handle, &rule, channel, filter, count,
						    (char **)except);
	/* From LTTng 2.14, a filter that does not parse gets only the general error code. */
	if (result == -LTTNG_ERR_FILTER_INVAL || (result == -LTTNG_ERR_INVALID && filter))
		return errmsg_set(
			errmsg,
			"LTTng does not accept --filter '%.800s': see `man lttng-event-rule`",
			filter);
	return result == -LTTNG_ERR_UST_EVENT_ENABLED ||
	       check_result(result, "enable events", errmsg);
}

void session_remove_events(struct ust_session *session, const char *channel, const char *pattern)
{
	lttng_disable_event(session->handle, pattern, channel);
}

bool session_start(struct ust_session *session, struct errmsg *errmsg)
{
	return check_result(lttng_start_tracing(session->name), "start the session", errmsg);
}

bool session_track(struct ust_session *session, pid_t pid)
{
	enum lttng_process_attr_tracker_handle_status status =
		lttng_process_attr_virtual_process_id_tracker_handle_add_pid(session->tracker, pid);

	return status == LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_OK ||
	       status == LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_EXISTS;
}

void session_untrack(struct ust_session *session, pid_t pid)
{
	lttng_process_attr_virtual_process_id_tracker_handle_remove_pid(session->tracker, pid);
}

bool session_switch_channel(struct ust_session *session, const char *name, bool on)
{
	struct lttng_channel *channel;
	int result;

	if (!on)
		return lttng_disable_channel(session->handle, name) >= 0;
	channel = lttng_channel_create(&user_space);
	if (!channel)
		return false;
	text_copy(channel->name, name);
	channel->enabled = 1;
	result = lttng_enable_channel(session->handle, channel);
	lttng_channel_destroy(channel);
	return result >= 0;
}

bool session_snapshot(struct ust_session *session, const char *path, uint64_t max_size,
		      struct errmsg *errmsg)
{
	struct lttng_snapshot_output *output = lttng_snapshot_output_create();
	int result = -LTTNG_ERR_INVALID;

	if (output && !lttng_snapshot_output_set_name("recent", output) &&
	    !lttng_snapshot_output_set_size(max_size, output) &&
	    !lttng_snapshot_output_set_local_path(path, output))
		result = lttng_snapshot_record(session->name, output, 0);
	lttng_snapshot_output_destroy(output);
	return check_result(result, "save a snapshot", errmsg);
}

#define DESTRUCTIONS_MAX 8

/*
 * A ring of the latest destructions. LTTng confirms each half a second after all is written, so the
 * wait for that is put off.
 */
static struct lttng_destruction_handle *destructions[DESTRUCTIONS_MAX];
static unsigned int destruction_count;

static struct lttng_destruction_handle **await_oldest_destruction(void)
{
	struct lttng_destruction_handle **slot =
		&destructions[destruction_count++ % DESTRUCTIONS_MAX];

	if (*slot) {
		lttng_destruction_handle_wait_for_completion(*slot, 2000);
		lttng_destruction_handle_destroy(*slot);
		*slot = NULL;
	}
	return slot;
}

void session_await_destructions(void)
{
	for (size_t i = 0; i < DESTRUCTIONS_MAX; i++)
		await_oldest_destruction();
}

void session_stop(struct ust_session *session)
{
	session->is_stopped = session->is_stopped || lttng_stop_tracing_no_wait(session->name) >= 0;
}

/* Polls by itself, since liblttng-ctl's ways to wait sleep for 200 ms at a time. */
bool session_drain(struct ust_session *session)
{
	uint64_t start = clock_now();
	int pending;

	session_stop(session);
	while ((pending = lttng_data_pending(session->name)) > 0 &&
	       clock_now() < start + (disk_free_bytes(session->output) ? DRAIN_TIMEOUT :
									 FULL_DISK_DRAIN_TIMEOUT))
		clock_sleep(MILLISECOND + (clock_now() - start) / 16);
	return session->is_stopped && pending >= 0;
}

void session_destroy(struct ust_session *session)
{
	lttng_destroy_session_ext(session->name, await_oldest_destruction());
	lttng_process_attr_tracker_handle_destroy(session->tracker);
	lttng_destroy_handle(session->handle);
}

bool session_end(struct ust_session *session)
{
	bool is_drained = session_drain(session);

	session_destroy(session);
	return is_drained;
}
