/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Usage: final-recvs TRACE. Prints struct pending_recvs of each endpoint that has any. */

#include "config.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "ctf/open.h"
#include "model/pipeline/model.h"

static void warn_of(const char *path, const char *text)
{
	warnx("%s: %s", path, text);
}

static void print(void *out, const struct final_sample *sample)
{
	const struct pending_recvs *recvs = &sample->recvs;
	const struct op *oldest = &recvs->others.oldest;

	if (!sample->pending[OP_RECV].count)
		return;
	fprintf(out, "%s any=%" PRIu64 " others=%" PRIu64, recvs->is_unsplit ? "unsplit" : "split",
		recvs->any_count, recvs->others.count);
	if (recvs->others.count)
		fprintf(out,
			" tag=%" PRIX64 " ignore=%" PRIX64 " len=%" PRIu64
			" from=%d answered=%d later=%d",
			oldest->tag, oldest->ignore, oldest->bytes,
			oldest->peer ? (int)process_of(oldest->peer)->pid : -1,
			recvs->others.peer_has_answered,
			oldest->begin > sample->pending[OP_RECV].oldest.begin);
	fputc('\n', out);
}

int main(int argc, char **argv)
{
	struct errmsg errmsg = { "give one trace" };
	struct ctf_trace *trace =
		argc == 2 ? ctf_trace_open(argv[1], &comm_self, warn_of, &errmsg) : NULL;
	struct ctf_reading reading;
	struct model model;

	if (!trace)
		errx(1, "%s", errmsg.text);
	reading = (struct ctf_reading)CTF_READ_ALL(trace);
	if (!model_open(&model, &reading, &errmsg))
		errx(1, "%s", errmsg.text);
	model_run_counters(&model, &(struct counter_sink){ .final_sample = print }, stdout, 0, 1);
	model_close(&model);
	ctf_trace_close(trace);
	return 0;
}
