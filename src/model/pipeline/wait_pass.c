/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each rank of efa-trace-mpi is one producer of the exchange, and all keys go to the root. */

#include "config.h"

#include "model/pipeline/wait_pass.h"

#include <stdlib.h>

#include "model/pipeline/exchange.h"
#include "model/waits/sweep.h"

/* How many events all ranks together pass on in a round, and at least each. */
#define ROUND_BUDGET 32768
#define RANK_BUDGET_MIN 256

const struct sink_list *wait_pass_begin(struct wait_pass *pass, struct model *model,
					const struct sink_list *sinks, unsigned int threads)
{
	struct emitter emitter =
		emitter_for(sinks, (struct span){ model->reading->begin, model->reading->end });

	*pass = (struct wait_pass){ model, emitter, wait_collector_sink(&emitter),
				    .threads = threads };
	if (!emitter.wants.transfer && !emitter.wants.wait && !emitter.wants.flow)
		return sinks;
	pass->collectors = memory_zalloc(threads, sizeof(*pass->collectors));
	for (unsigned int i = 0; i < threads; i++) {
		pass->collectors[i].emitter = emitter;
		pass->collectors[i].emitter.worker = i;
		pass->collectors[i].events.item_size = sizeof(struct wait_event);
	}
	pass->sinks = (struct sink_list){ &pass->sink, pass->collectors, sizeof(*pass->collectors),
					  sinks };
	return &pass->sinks;
}

static uint64_t key_of(const void *event __attribute__((unused)))
{
	return 0;
}

static unsigned int rank_of(const void *arg __attribute__((unused)),
			    uint64_t key __attribute__((unused)))
{
	return 0;
}

static void take_event(void *sweep, const void *event)
{
	sweep_take(sweep, event);
}

static void sweep_events(const struct comm *comm, struct spool_reader *reader, struct sweep *sweep)
{
	static const struct exchange_class class = { sizeof(struct wait_event), key_of,
						     .rank_of = rank_of };
	struct exchange *exchange = exchange_open(&class, NULL, comm, comm->size, 1);
	struct buffer *output = exchange_output(exchange, comm->rank);
	size_t budget = MAX(ROUND_BUDGET / comm->size, RANK_BUDGET_MIN);
	const struct wait_event *next = spool_reader_next(reader);

	for (int64_t horizon = INT64_MIN; horizon != INT64_MAX;) {
		/* The rank that sets the horizon must go on, however large its backlog. */
		size_t count =
			next && next->time <= horizon ? 0 : exchange_backlog(exchange, comm->rank);

		for (; next && count < budget; next = spool_reader_next(reader), count++)
			buffer_add(output, next, sizeof(*next));
		horizon = comm_min(comm, next ? next->time : INT64_MAX);
		exchange_advance(exchange, horizon);
		exchange_consume(exchange, 0, take_event, sweep);
	}
	exchange_close(exchange);
}

void wait_pass_finish(struct wait_pass *pass)
{
	struct model *model = pass->model;
	struct spool_reader *reader;
	struct spool **spools;
	struct sweep *sweep;

	if (!pass->collectors)
		return;
	if (comm_is_root(model->job.trace->comm) && model->mpi.processes && pass->sink.mpi_call)
		for_each(process, model->mpi.processes, model->job.process_count + 1)
			wait_collector_add_latest_calls(pass->collectors, process);
	spools = memory_zalloc(pass->threads, sizeof(void *));
	for (unsigned int i = 0; i < pass->threads; i++)
		spools[i] = &pass->collectors[i].events;
	reader = spool_reader_open(spools, pass->threads);
	sweep = sweep_open(&model->mpi, &model->clocks, &pass->emitter);
	sweep_events(model->job.trace->comm, reader, sweep);
	sweep_close(sweep, model->activities);
	spool_reader_close(reader);
	for_each(spool, spools, pass->threads)
		spool_free(*spool);
	free(spools);
	free(pass->collectors);
}
