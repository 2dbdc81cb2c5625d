/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the settings into LTTng's rules. No event is in two channels, and so recorded twice. */

#include "config.h"

#include "record/daemon/lttng/channels.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define OPS "efa:op_*"
#define WAITS "efa:wait_*"
#define PACKETS "efa:packet_*"
#define ERRORS "efa:op_error"
#define COUNTS "efa:count_*"

/* A filter that no event passes. */
#define NEVER "$ctx.vpid == 0"

static const char *const of_snapshots[] = { "efa:record_pending", "efa:record_snapshot", NULL };
/* No snapshot has the note of a limit, which is about the trace beside it. */
static const char *const not_in_flight[] = { "efa:record_pending", "efa:record_snapshot",
					     "efa:record_limit", NULL };
#define SETUP "efa:setup_*"
/* A job may have any number of these. The first two are of registrations. */
static const char *const in_bulk[] = { "efa:setup_region*", "efa:setup_pin", "efa:setup_address*",
				       "efa:setup_handle", NULL };
#define OF_REGISTRATIONS 2
/* They say where each library lies, without which a function's address has no name. */
static const char *const of_libraries[] = { "lttng_ust_statedump:*", "lttng_ust_lib:*", NULL };

struct plan {
	struct session *session;
	const struct settings *settings;
	struct errmsg *errmsg;
	bool flight;
	/* The patterns that the traffic's channel leaves to others. */
	const char *elsewhere[8];
	size_t count;
};

static bool add_all(struct session *session, const char *channel, const char *const *patterns,
		    struct errmsg *errmsg)
{
	for (; *patterns; patterns++)
		if (!session_add_events(session, channel, *patterns, NULL, NULL, errmsg))
			return false;
	return true;
}

static bool add_elsewhere(struct plan *plan, const char *channel, const char *pattern,
			  const char *const *except)
{
	plan->elsewhere[plan->count++] = pattern;
	return session_add_events(plan->session, channel, pattern, except, NULL, plan->errmsg);
}

/* A cancelled receive and a peek that found nothing are traffic, and can be very many. */
static bool add_errors(struct plan *plan)
{
	char *everyday = text_format("(status == %d || status == %d)", ECANCELED, ENOMSG);
	char *real = text_format("!%s", everyday);
	char *filtered = text_format("%s && (%s)", everyday,
				     *plan->settings->filter ? plan->settings->filter : "1");
	bool added =
		session_add_events(plan->session, CHANNEL_RARE, ERRORS, NULL, real, plan->errmsg) &&
		session_add_events(plan->session, CHANNEL_EVENTS, ERRORS, NULL, filtered,
				   plan->errmsg);

	free(filtered);
	free(real);
	free(everyday);
	return added;
}

static bool add_quiet(struct plan *plan)
{
	bool flight = plan->flight;

	if (flight)
		plan->elsewhere[plan->count++] = ERRORS;
	plan->elsewhere[plan->count++] = COUNTS;
	if (strstr(plan->settings->events, "lttng_ust_cyg_profile"))
		for (const char *const *pattern = of_libraries; *pattern; pattern++)
			if (!add_elsewhere(plan, CHANNEL_SETUP, *pattern, NULL))
				return false;
	return add_elsewhere(plan, CHANNEL_SETUP, SETUP, in_bulk) &&
	       add_elsewhere(plan, flight ? CHANNEL_RARE : CHANNEL_SETUP, "efa:record_*",
			     flight ? not_in_flight : of_snapshots) &&
	       add_all(plan->session, flight ? CHANNEL_RARE : CHANNEL_SETUP, in_bulk, plan->errmsg);
}

static bool add_traffic(struct plan *plan, const char *pattern)
{
	const char *filter = plan->settings->filter;
	/* LTTng applies exclusions only to a pattern with a star. */
	bool has_star = strchr(pattern, '*');

	for (size_t i = 0; !has_star && i < plan->count; i++)
		if (!fnmatch(plan->elsewhere[i], pattern, 0))
			return true;
	return session_add_events(plan->session, CHANNEL_EVENTS, pattern,
				  has_star ? plan->elsewhere : NULL, *filter ? filter : NULL,
				  plan->errmsg);
}

static bool add_counts(struct session *session, const struct buffers *buffers,
		       struct errmsg *errmsg)
{
	return session_add_channel(session, CHANNEL_COUNTS, buffers->counts, FULL_BLOCKS, errmsg) &&
	       session_add_events(session, CHANNEL_COUNTS, COUNTS, NULL, NULL, errmsg);
}

bool channels_add_pending(struct session *session, struct errmsg *errmsg)
{
	return session_add_events(session, CHANNEL_COUNTS, "efa:record_pending", NULL, NULL,
				  errmsg);
}

static bool add_channels(struct plan *plan, const struct buffers *buffers)
{
	const struct settings *settings = plan->settings;
	struct session *session = plan->session;
	struct errmsg *errmsg = plan->errmsg;
	enum when_full when_full = plan->flight ? FULL_OVERWRITES : FULL_DISCARDS;
	char *patterns =
		text_format("%s,%s,%s", settings_have_ops(settings) ? OPS "," WAITS : "",
			    settings_have_packets(settings) ? PACKETS : "", settings->events);
	bool added =
		(!settings_have_traffic(settings) ||
		 session_add_channel(session, CHANNEL_EVENTS, buffers->events, when_full,
				     errmsg)) &&
		session_add_channel(session, CHANNEL_SETUP, buffers->quiet, when_full, errmsg) &&
		(!plan->flight ||
		 session_add_channel(session, CHANNEL_RARE, buffers->quiet, when_full, errmsg)) &&
		add_quiet(plan);

	for (char *rest = patterns, *pattern; added && (pattern = strsep(&rest, ","));)
		added = !*pattern || add_traffic(plan, pattern);
	free(patterns);
	return added;
}

bool channels_add_full(struct session *session, const struct settings *settings,
		       const struct buffers *buffers, struct errmsg *errmsg)
{
	struct plan plan = { .session = session, .settings = settings, .errmsg = errmsg };

	return add_channels(&plan, buffers) &&
	       (!settings_have_counters(settings) || add_counts(session, buffers, errmsg)) &&
	       (settings_have_ops(settings) || channels_add_pending(session, errmsg));
}

bool channels_add_flight(struct session *session, const struct settings *settings,
			 const struct buffers *buffers, struct errmsg *errmsg)
{
	struct plan plan = {
		.session = session, .settings = settings, .errmsg = errmsg, .flight = true
	};

	return add_channels(&plan, buffers) && (!settings_have_ops(settings) || add_errors(&plan));
}

bool channels_add_totals(struct session *session, const struct buffers *buffers,
			 struct errmsg *errmsg)
{
	return session_add_channel(session, CHANNEL_SETUP, buffers->quiet, FULL_DISCARDS, errmsg) &&
	       session_add_events(session, CHANNEL_SETUP, SETUP, in_bulk, NULL, errmsg) &&
	       add_all(session, CHANNEL_SETUP, in_bulk, errmsg) &&
	       session_add_events(session, CHANNEL_SETUP, "efa:record_*", of_snapshots, NULL,
				  errmsg) &&
	       add_counts(session, buffers, errmsg);
}

void channels_cut_back(struct session *session, enum cutback cutback)
{
	for (size_t i = 0; in_bulk[i]; i++)
		if (cutback >= (i < OF_REGISTRATIONS ? CUTBACK_REGISTRATIONS : CUTBACK_ADDRESSES))
			session_remove_events(session, CHANNEL_SETUP, in_bulk[i]);
	if (cutback < CUTBACK_ALL)
		return;
	session_remove_events(session, CHANNEL_SETUP, SETUP);
	session_switch_channel(session, CHANNEL_COUNTS, false);
}

static void count_events(struct session *session, const char *pattern, bool on)
{
	struct errmsg errmsg;

	if (on)
		session_add_events(session, CHANNEL_SETUP, pattern, NULL, NEVER, &errmsg);
	else
		session_remove_events(session, CHANNEL_SETUP, pattern);
}

/* A process numbers each event that is enabled, whether or not it passes the filter. */
void channels_count_traffic(struct session *session, const struct settings *settings, bool on)
{
	if (settings_have_ops(settings)) {
		count_events(session, OPS, on);
		count_events(session, WAITS, on);
	}
	if (settings_have_packets(settings))
		count_events(session, PACKETS, on);
}

bool channels_add_side(struct session *session, struct ring ring, struct errmsg *errmsg)
{
	static const char *const patterns[] = { "efa:record_*", SETUP, COUNTS, NULL };

	return session_add_channel(session, CHANNEL_SIDE, ring, FULL_BLOCKS, errmsg) &&
	       add_all(session, CHANNEL_SIDE, patterns, errmsg);
}
