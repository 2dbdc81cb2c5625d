/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Builds a job's topology from the setup events of a trace. */

#ifndef TOPOLOGY_OPEN_H
#define TOPOLOGY_OPEN_H

#include "model/topology/job.h"

/* Collective. Fails if the trace has no event that the model can use. */
bool job_open(struct job *job, struct ctf_trace *trace, struct errmsg *errmsg);
void job_close(struct job *job);

/*
 * For a command that opens no job. It is collective, and reads only the streams that can have the
 * recorder's events. The result is job.omissions, without any OMITTED_OBJECT.
 */
void job_read_omissions(struct omissions *omissions, struct ctf_trace *trace);

#endif /* TOPOLOGY_OPEN_H */
