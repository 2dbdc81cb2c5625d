/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Switches the traffic's channel, and notes when. */

#include "config.h"

#include "record/daemon/control/window.h"

#include "record/daemon/lttng/channels.h"
#include "record/daemon/recording/recording_sessions.h"

static void switch_traffic(struct recording *recording, bool on)
{
	struct session *session = sessions_of_traffic(recording);

	recording->is_paused = !on;
	if (session)
		session_switch_channel(session, CHANNEL_EVENTS, on);
}

static void opened(struct window *window, uint64_t now)
{
	uint64_t duration = window->recording->order.settings.duration;

	window->state = WINDOW_OPEN;
	window->change_at = duration ? now + duration : UINT64_MAX;
	window->recording->node.outcome.saw |= SAW_WINDOW;
}

/* The note comes first here and last below, so that between the two nothing is missing. */
void window_close(struct window *window, const char *reason)
{
	window->recording->notes->window(false, reason);
	switch_traffic(window->recording, false);
	window->state = WINDOW_CLOSED;
	window->change_at = UINT64_MAX;
}

static void open_window(struct window *window)
{
	switch_traffic(window->recording, true);
	window->recording->notes->window(true, "delay");
	opened(window, clock_now());
}

void window_start(struct window *window, struct recording *recording, uint64_t now)
{
	*window = (struct window){ .recording = recording,
				   .change_at = now + recording->order.settings.delay };
	if (!recording->order.settings.delay)
		opened(window, now);
}

void window_tick(struct window *window, uint64_t now)
{
	if (now < window->change_at)
		return;
	if (window->state == WINDOW_WAITING)
		open_window(window);
	else
		window_close(window, "duration");
}
