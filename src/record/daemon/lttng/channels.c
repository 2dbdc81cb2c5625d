/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the settings into LTTng's event rules. No event may be in two channels of a session. */

#include "config.h"

#include "record/daemon/lttng/channels.h"
#include "ipc/counters.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define OPS "efa:op_*"
#define WAITS "efa:wait_*"
#define PACKETS "efa:packet_*"
#define MPI_CALLS "efa:mpi_*"
#define ERRORS "efa:op_error"
#define COUNTS "efa:count_*"
/* A process may have thousands at once, so they go where the counters go. */
#define CALL_READINGS "efa:record_call"

/* A filter that no event passes. */
#define FILTER_NEVER "$ctx.vpid == 0"

/* These go only into a snapshot's CHANNEL_STATE, unless CHANNEL_COUNTS takes them. */
static const char *const snapshot_events[] = { "efa:record_pending", "efa:record_snapshot",
					       CALL_READINGS, NULL };
/*
 * efa:record_limit describes the trace on disk, so no snapshot has it. Stacks and symbols could
 * displace the setup, and CHANNEL_STATE repeats them.
 */
static const char *const excluded_from_flight[] = {
	"efa:record_pending", "efa:record_snapshot", "efa:record_limit",
	"efa:record_stack",   "efa:record_frame",    "efa:record_resumed",
	"efa:record_symbol",  CALL_READINGS,	     NULL
};
#define SETUP "efa:setup_*"
/* Setup events of which a job may have any number. Those of registrations come first. */
static const char *const bulk_setup_events[] = { "efa:setup_region*",  "efa:setup_pin",
						 "efa:setup_address*", "efa:setup_handle",
						 "efa:setup_comm",     NULL };
#define REGISTRATION_PATTERNS 2
/* These events give each library's load address, which function tracing needs for names. */
static const char *const library_events[] = { "lttng_ust_statedump:*", "lttng_ust_lib:*", NULL };

struct rule_builder {
	struct ust_session *session;
	const struct record_settings *settings;
	struct errmsg *errmsg;
	bool flight;
	/* The patterns that other channels have, which the traffic channel must exclude. */
	const char *exclusions[8];
	size_t exclusion_count;
};

static bool add_patterns(struct ust_session *session, const char *channel,
			 const char *const *patterns, struct errmsg *errmsg)
{
	for (; *patterns; patterns++)
		if (!session_add_events(session, channel, *patterns, NULL, NULL, errmsg))
			return false;
	return true;
}

static bool add_non_traffic(struct rule_builder *builder, const char *channel, const char *pattern,
			    const char *const *except)
{
	builder->exclusions[builder->exclusion_count++] = pattern;
	return session_add_events(builder->session, channel, pattern, except, NULL,
				  builder->errmsg);
}

/*
 * Errors go to CHANNEL_RARE, except for cancelled receives and peeks that found nothing. Those can
 * be very many, and count as traffic.
 */
static bool add_error_rules(struct rule_builder *builder)
{
	char *benign = text_format("((status == %d && vendor != %d) || status == %d)", ECANCELED,
				   EFA_TP_PEER_ABORTED, ENOMSG);
	char *real = text_format("!%s", benign);
	char *filtered = text_format("%s && (%s)", benign,
				     *builder->settings->filter ? builder->settings->filter : "1");
	bool added = session_add_events(builder->session, CHANNEL_RARE, ERRORS, NULL, real,
					builder->errmsg) &&
		     session_add_events(builder->session, CHANNEL_EVENTS, ERRORS, NULL, filtered,
					builder->errmsg);

	free(filtered);
	free(real);
	free(benign);
	return added;
}

static bool add_setup_rules(struct rule_builder *builder)
{
	bool flight = builder->flight;

	if (flight)
		builder->exclusions[builder->exclusion_count++] = ERRORS;
	builder->exclusions[builder->exclusion_count++] = COUNTS;
	if (strstr(builder->settings->events, "lttng_ust_cyg_profile"))
		for (const char *const *pattern = library_events; *pattern; pattern++)
			if (!add_non_traffic(builder, CHANNEL_SETUP, *pattern, NULL))
				return false;
	return add_non_traffic(builder, CHANNEL_SETUP, SETUP, bulk_setup_events) &&
	       add_non_traffic(builder, flight ? CHANNEL_RARE : CHANNEL_SETUP, "efa:record_*",
			       flight ? excluded_from_flight : snapshot_events) &&
	       add_patterns(builder->session, flight ? CHANNEL_RARE : CHANNEL_SETUP,
			    bulk_setup_events, builder->errmsg);
}

static bool add_traffic_rule(struct rule_builder *builder, const char *pattern)
{
	const char *filter = builder->settings->filter;
	/* LTTng applies exclusions only to a pattern with a star. */
	bool has_star = strchr(pattern, '*');

	for (size_t i = 0; !has_star && i < builder->exclusion_count; i++)
		if (!fnmatch(builder->exclusions[i], pattern, 0))
			return true;
	return session_add_events(builder->session, CHANNEL_EVENTS, pattern,
				  has_star ? builder->exclusions : NULL, *filter ? filter : NULL,
				  builder->errmsg);
}

/* A reader takes the events of endpoints' counters, if they are enabled, to mean that it has
 * totals. */
static bool add_counts_channel(struct ust_session *session, const struct buffer_plan *buffers,
			       bool has_counters, struct errmsg *errmsg)
{
	return session_add_channel(session, CHANNEL_COUNTS, buffers->counts, MODE_BLOCK, errmsg) &&
	       session_add_events(session, CHANNEL_COUNTS, has_counters ? COUNTS : "efa:count_site",
				  NULL, NULL, errmsg) &&
	       session_add_events(session, CHANNEL_COUNTS, CALL_READINGS, NULL, NULL, errmsg);
}

bool channels_add_pending(struct ust_session *session, struct errmsg *errmsg)
{
	return session_add_events(session, CHANNEL_COUNTS, "efa:record_pending", NULL, NULL,
				  errmsg);
}

static bool add_channels(struct rule_builder *builder, const struct buffer_plan *buffers)
{
	const struct record_settings *settings = builder->settings;
	struct ust_session *session = builder->session;
	struct errmsg *errmsg = builder->errmsg;
	enum channel_mode mode = builder->flight ? MODE_OVERWRITE : MODE_DISCARD;
	char *patterns = text_format(
		"%s,%s,%s", settings_have_ops(settings) ? OPS "," WAITS "," MPI_CALLS : "",
		settings_have_packets(settings) ? PACKETS : "", settings->events);
	bool added =
		(!settings_have_traffic(settings) ||
		 session_add_channel(session, CHANNEL_EVENTS, buffers->events, mode, errmsg)) &&
		session_add_channel(session, CHANNEL_SETUP, buffers->setup, mode, errmsg) &&
		(!builder->flight ||
		 session_add_channel(session, CHANNEL_RARE, buffers->setup, mode, errmsg)) &&
		add_setup_rules(builder);

	for (char *rest = patterns, *pattern; added && (pattern = strsep(&rest, ","));)
		added = !*pattern || add_traffic_rule(builder, pattern);
	free(patterns);
	return added;
}

bool channels_add_full(struct ust_session *session, const struct record_settings *settings,
		       const struct buffer_plan *buffers, struct errmsg *errmsg)
{
	struct rule_builder builder = { .session = session,
					.settings = settings,
					.errmsg = errmsg };

	return add_channels(&builder, buffers) &&
	       add_counts_channel(session, buffers, settings_have_counters(settings), errmsg) &&
	       (settings_have_ops(settings) || channels_add_pending(session, errmsg));
}

bool channels_add_flight(struct ust_session *session, const struct record_settings *settings,
			 const struct buffer_plan *buffers, struct errmsg *errmsg)
{
	struct rule_builder builder = {
		.session = session, .settings = settings, .errmsg = errmsg, .flight = true
	};

	return add_channels(&builder, buffers) &&
	       (!settings_have_ops(settings) || add_error_rules(&builder));
}

bool channels_add_counters_only(struct ust_session *session, const struct buffer_plan *buffers,
				struct errmsg *errmsg)
{
	return session_add_channel(session, CHANNEL_SETUP, buffers->setup, MODE_DISCARD, errmsg) &&
	       session_add_events(session, CHANNEL_SETUP, SETUP, bulk_setup_events, NULL, errmsg) &&
	       add_patterns(session, CHANNEL_SETUP, bulk_setup_events, errmsg) &&
	       session_add_events(session, CHANNEL_SETUP, "efa:record_*", snapshot_events, NULL,
				  errmsg) &&
	       add_counts_channel(session, buffers, true, errmsg);
}

void channels_omit_setup(struct ust_session *session, enum omitted_setup omitted)
{
	for (size_t i = 0; bulk_setup_events[i]; i++)
		if (omitted >= (i < REGISTRATION_PATTERNS ? OMIT_REGISTRATIONS : OMIT_ADDRESSES))
			session_remove_events(session, CHANNEL_SETUP, bulk_setup_events[i]);
	if (omitted < OMIT_ALL)
		return;
	session_remove_events(session, CHANNEL_SETUP, SETUP);
	session_switch_channel(session, CHANNEL_COUNTS, false);
}

static void number_events(struct ust_session *session, const char *pattern, bool on)
{
	struct errmsg errmsg;

	if (on)
		session_add_events(session, CHANNEL_SETUP, pattern, NULL, FILTER_NEVER, &errmsg);
	else
		session_remove_events(session, CHANNEL_SETUP, pattern);
}

/* A process numbers each event that is enabled, whether or not it passes the filter. */
void channels_number_traffic(struct ust_session *session, const struct record_settings *settings,
			     bool on)
{
	if (settings_have_ops(settings)) {
		number_events(session, OPS, on);
		number_events(session, WAITS, on);
	}
	if (settings_have_packets(settings))
		number_events(session, PACKETS, on);
}

bool channels_add_state(struct ust_session *session, struct ring_geometry ring,
			struct errmsg *errmsg)
{
	static const char *const patterns[] = { "efa:record_*", SETUP, COUNTS, NULL };

	return session_add_channel(session, CHANNEL_STATE, ring, MODE_BLOCK, errmsg) &&
	       add_patterns(session, CHANNEL_STATE, patterns, errmsg);
}
