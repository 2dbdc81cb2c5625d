/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starts from the default or requested sizes, and halves them until they fit. */

#include "config.h"

#include "record/shm/buffer_plan.h"

#include <sys/param.h>
#include <unistd.h>

#include "record/protocol/disk.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

/* Holds 100 ms of a ping-pong at full rate, for when LTTng's consumer has to wait for a CPU. */
#define EVENTS_DEFAULT (16 * MIB)
/*
 * The default for all CPUs together. LTTng zeroes the buffers before the job starts, and they count
 * as the job's memory.
 */
#define ALL_CPUS_DEFAULT (512 * MIB)

/*
 * The counters' ring in a full trace. It can be small, since the channel blocks and gets only each
 * endpoint's final sample, and each process's last reading of its MPI calls.
 */
#define COUNTS_MAX (256 * KIB)

/* An event must fit into a sub-buffer, and efa:record_options can take over 6 KiB. */
#define SUBBUFFER_SIZE_MIN (8 * KIB)
#define SUBBUFFER_SIZE_MAX MIB
#define SUBBUFFERS_MIN 2

#define SUBBUFFERS_DEFAULT 16
/* A flight recorder overwrites a sub-buffer at a time, and each snapshot closes one. */
#define SUBBUFFERS_WITH_FLIGHT 64

static uint64_t round_down_to_power_of_two(uint64_t number)
{
	return UINT64_C(1) << (63 - __builtin_clzll(number | 1));
}

static uint64_t page_size(void)
{
	return sysconf(_SC_PAGESIZE);
}

static struct ring_geometry geometry_for(uint64_t size, const struct record_settings *settings)
{
	uint64_t subbuffer =
		MIN(size / (settings->flight ? SUBBUFFERS_WITH_FLIGHT : SUBBUFFERS_DEFAULT),
		    SUBBUFFER_SIZE_MAX);

	/* A trace can be cut only between packets, so keep them small against the limit. */
	if (settings->max_size)
		subbuffer = MIN(subbuffer, round_down_to_power_of_two(settings->max_size /
								      SUBBUFFERS_DEFAULT));
	subbuffer = MAX(subbuffer, MAX(SUBBUFFER_SIZE_MIN, page_size()));
	return (struct ring_geometry){ subbuffer,
				       MIN(MAX(size / subbuffer, SUBBUFFERS_MIN), SUBBUFFERS_MAX) };
}

/* In overwrite mode a ring has one extra sub-buffer. The rest is LTTng's own overhead. */
static uint64_t ring_footprint(struct ring_geometry ring, bool flight)
{
	return ring_size(ring) + flight * ring.subbuffer_size + 2 * page_size() +
	       512 * ring.subbuffer_count;
}

static void set_ring_sizes(struct buffer_plan *buffers, const struct record_settings *settings,
			   uint64_t events, uint64_t setup)
{
	bool flight = settings->flight;
	/* A flight recorder has two setup rings, and a snapshot's state session while it saves. */
	unsigned int setup_rings = flight ? 2 + STATE_RING_FACTOR : 1;

	/* Beside a flight recorder, the counters' session has its own copy of the setup. */
	setup_rings += flight && settings_have_counters(settings);
	buffers->events = settings_have_traffic(settings) ? geometry_for(events, settings) :
							    (struct ring_geometry){ 0 };
	buffers->setup = geometry_for(setup, settings);
	buffers->counts = geometry_for(
		settings->level == LEVEL_COUNTERS ? setup : MIN(setup, COUNTS_MAX), settings);
	buffers->total_bytes =
		buffers->cpus * (ring_footprint(buffers->events, flight) +
				 (!flight || settings_have_counters(settings)) *
					 ring_footprint(buffers->counts, false) +
				 setup_rings * ring_footprint(buffers->setup, flight));
}

bool buffer_plan_fit(struct buffer_plan *buffers, const struct record_settings *settings,
		     unsigned int cpus, uint64_t free_bytes, struct errmsg *errmsg)
{
	uint64_t default_size =
		MIN(EVENTS_DEFAULT, round_down_to_power_of_two(ALL_CPUS_DEFAULT / cpus));
	uint64_t events = settings->buffer_size ?
				  round_down_to_power_of_two(2 * settings->buffer_size - 1) :
				  default_size;
	uint64_t setup = default_size / (settings->flight ? 8 : 4);
	/* MPI and libfabric need /dev/shm too. */
	uint64_t budget = settings->buffer_size ? free_bytes / 4 * 3 : free_bytes / 4;

	if (!settings_have_traffic(settings)) {
		setup = settings->buffer_size ? events : setup;
		events = 0;
	}
	if (settings->flight && settings->max_size) {
		/*
		 * One CPU may have all the traffic, so its ring may take half a snapshot. If many
		 * are busy, a snapshot takes a part of each ring.
		 */
		events = MIN(events, round_down_to_power_of_two(settings->max_size / 2));
		setup = MIN(setup, round_down_to_power_of_two(settings->max_size / 16));
	}
	*buffers = (struct buffer_plan){ .cpus = cpus };
	for (;;) {
		set_ring_sizes(buffers, settings, events, setup);
		if (buffers->total_bytes <= budget || MAX(events, setup) <= SUBBUFFER_SIZE_MIN)
			break;
		buffers->is_reduced = true;
		if (setup > events / 8 && setup > SUBBUFFER_SIZE_MIN)
			setup /= 2;
		else
			events /= 2;
	}
	return buffers->total_bytes <= free_bytes / 2 || buffers->total_bytes <= budget ||
	       errmsg_set(errmsg,
			  SHM_DIRECTORY
			  " has %s free, too little for the buffers of %u CPUs: give it at "
			  "least %s (with Docker, --shm-size)",
			  text_size(free_bytes).text, cpus,
			  text_size(2 * buffers->total_bytes).text);
}

/* LTTng creates rings for every possible CPU, regardless of the job's affinity. */
bool buffer_plan_for_node(struct buffer_plan *buffers, const struct record_settings *settings,
			  struct errmsg *errmsg)
{
	if (access(SHM_DIRECTORY, W_OK))
		return errmsg_set(errmsg, "LTTng keeps its buffers in " SHM_DIRECTORY ": %m");
	return buffer_plan_fit(buffers, settings, sysconf(_SC_NPROCESSORS_CONF),
			       disk_free_bytes(SHM_DIRECTORY), errmsg);
}
