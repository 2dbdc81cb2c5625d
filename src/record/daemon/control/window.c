/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Enables and disables the traffic channel, and emits efa:record_window. */

#include "config.h"

#include "record/daemon/control/window.h"

#include "record/daemon/lttng/channels.h"
#include "record/daemon/recording/recording_sessions.h"

static void switch_traffic(struct recording *recording, bool on)
{
	struct ust_session *session = recording_traffic_session(recording);

	recording->is_paused = !on;
	if (session)
		session_switch_channel(session, CHANNEL_EVENTS, on);
}

static void mark_open(struct traffic_window *window, uint64_t now)
{
	uint64_t duration = window->recording->config.settings.duration;

	window->state = WINDOW_OPEN;
	window->change_at = duration ? now + duration : UINT64_MAX;
	window->recording->node.result.flags |= RESULT_WINDOW_OPENED;
}

/*
 * efa:record_window is emitted before closing but after opening, so that no traffic is missing
 * between the two events.
 */
void window_close(struct traffic_window *window, const char *reason)
{
	window->recording->emitter->record_window(false, reason);
	switch_traffic(window->recording, false);
	window->state = WINDOW_CLOSED;
	window->change_at = UINT64_MAX;
}

static void open_window(struct traffic_window *window)
{
	switch_traffic(window->recording, true);
	window->recording->emitter->record_window(true, "delay");
	mark_open(window, clock_now());
}

void window_start(struct traffic_window *window, struct recording *recording, uint64_t now)
{
	*window = (struct traffic_window){ .recording = recording,
					   .change_at = now + recording->config.settings.delay };
	if (!recording->config.settings.delay)
		mark_open(window, now);
}

void window_tick(struct traffic_window *window, uint64_t now)
{
	if (now < window->change_at)
		return;
	if (window->state == WINDOW_WAITING)
		open_window(window);
	else
		window_close(window, "duration");
}
