/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Combines the results of a reading across ranks. */

#include "ctf/reading.h"

void ctf_allreduce_losses(struct ctf_reading *reading)
{
	reading->lost_events = comm_sum(reading->trace->comm, reading->lost_events);
	reading->lost_packets = comm_sum(reading->trace->comm, reading->lost_packets);
	ctf_allreduce_warnings(reading->trace);
}
