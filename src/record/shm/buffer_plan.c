/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shares out /dev/shm among the CPUs. */

#include "config.h"

#include "record/shm/buffer_plan.h"

#include <sys/param.h>
#include <unistd.h>

#include "record/protocol/disk.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

/* 100 ms of a ping-pong at full rate, on a node so busy that the consumer must wait its turn. */
#define EVENTS_DEFAULT (16 * MIB)
/* LTTng fills the buffers with zeros before the job starts, and the job's memory pays for them. */
#define ALL_CPUS_DEFAULT (512 * MIB)

/* The recorder waits for room here, and a full trace has only each endpoint's last reading. */
#define COUNTS_MAX (256 * KIB)

/* An event must fit into a packet, and record_options can take over 6 KiB. */
#define PACKET_MIN (8 * KIB)
#define PACKET_MAX MIB
#define PACKETS_MIN 2

/* A flight recorder forgets a packet at a time, and each snapshot closes one. */
#define PACKETS 16
#define PACKETS_IN_FLIGHT 64

static uint64_t power_below(uint64_t number)
{
	return UINT64_C(1) << (63 - __builtin_clzll(number | 1));
}

static uint64_t page_size(void)
{
	return sysconf(_SC_PAGESIZE);
}

static struct ring ring_of(uint64_t size, const struct settings *settings)
{
	uint64_t packet = MIN(size / (settings->flight ? PACKETS_IN_FLIGHT : PACKETS), PACKET_MAX);

	/* A trace is cut to size between packets. */
	if (settings->max_size)
		packet = MIN(packet, power_below(settings->max_size / PACKETS));
	packet = MAX(packet, MAX(PACKET_MIN, page_size()));
	return (struct ring){ packet, MIN(MAX(size / packet, PACKETS_MIN), PACKETS_MAX) };
}

/* A ring that overwrites has one packet more, and each has its bookkeeping. */
static uint64_t cost(struct ring ring, bool flight)
{
	return ring_size(ring) + flight * ring.packet_size + 2 * page_size() + 512 * ring.packets;
}

static void lay_out(struct buffers *buffers, const struct settings *settings, uint64_t events,
		    uint64_t quiet)
{
	bool flight = settings->flight;
	/* A snapshot takes one more ring while it is saved, of up to SIDE_RINGS times the size. */
	unsigned int quiet_rings = flight ? 2 + SIDE_RINGS : 1;

	/* Beside a flight recorder, counters have their own copy of the setup. */
	quiet_rings += flight && settings_have_counters(settings);
	buffers->events =
		settings_have_traffic(settings) ? ring_of(events, settings) : (struct ring){ 0 };
	buffers->quiet = ring_of(quiet, settings);
	buffers->counts = ring_of(
		settings->level == LEVEL_COUNTERS ? quiet : MIN(quiet, COUNTS_MAX), settings);
	buffers->bytes =
		buffers->cpus * (cost(buffers->events, flight) +
				 settings_have_counters(settings) * cost(buffers->counts, false) +
				 quiet_rings * cost(buffers->quiet, flight));
}

bool buffers_plan(struct buffers *buffers, const struct settings *settings, unsigned int cpus,
		  uint64_t room, struct errmsg *errmsg)
{
	uint64_t usual = MIN(EVENTS_DEFAULT, power_below(ALL_CPUS_DEFAULT / cpus));
	uint64_t events = settings->buffer ? power_below(2 * settings->buffer - 1) : usual;
	uint64_t quiet = usual / (settings->flight ? 8 : 4);
	/* MPI and libfabric need /dev/shm too. */
	uint64_t share = settings->buffer ? room / 4 * 3 : room / 4;

	if (!settings_have_traffic(settings)) {
		quiet = settings->buffer ? events : quiet;
		events = 0;
	}
	if (settings->flight && settings->max_size) {
		/* One CPU may have all the traffic. If many do, a snapshot takes a part of each
		 * ring. */
		events = MIN(events, power_below(settings->max_size / 2));
		quiet = MIN(quiet, power_below(settings->max_size / 16));
	}
	*buffers = (struct buffers){ .cpus = cpus };
	for (;;) {
		lay_out(buffers, settings, events, quiet);
		if (buffers->bytes <= share || MAX(events, quiet) <= PACKET_MIN)
			break;
		buffers->cramped = true;
		if (quiet > events / 8 && quiet > PACKET_MIN)
			quiet /= 2;
		else
			events /= 2;
	}
	return buffers->bytes <= room / 2 || buffers->bytes <= share ||
	       errmsg_set(errmsg,
			  SHM_DIRECTORY
			  " has %s free, too little for the buffers of %u CPUs: give it at "
			  "least %s (with Docker, --shm-size)",
			  text_size(room).text, cpus, text_size(2 * buffers->bytes).text);
}

/* LTTng makes rings for every CPU that could come online, whichever the job may use. */
bool buffers_choose(struct buffers *buffers, const struct settings *settings, struct errmsg *errmsg)
{
	if (access(SHM_DIRECTORY, W_OK))
		return errmsg_set(errmsg, "LTTng keeps its buffers in " SHM_DIRECTORY ": %m");
	return buffers_plan(buffers, settings, sysconf(_SC_NPROCESSORS_CONF),
			    disk_room(SHM_DIRECTORY), errmsg);
}
