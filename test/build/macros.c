/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Awkward uses of the tracing macros, compiled as C and as C++. -DERASED defines the macros as
 * empty. The exit status is the number of macro arguments that were evaluated.
 */

#ifdef ERASED
#define efa_tracepoint(...)
#define efa_tracepoint_enabled(name) 0
#define efa_tracef(...)
#define efa_tracelog(...)
#else
#include "efa_tp.h"
#endif

#ifdef __cplusplus
#include <string>
#endif

struct header {
	unsigned int kind : 3;
	unsigned long id;
} __attribute__((packed));

int evaluated;

int next(void)
{
	return ++evaluated;
}

/* Only the macros use `label`, twice(), and the parameters and variables of received(). */
static const char label[] = "label";

static int twice(int value)
{
	return 2 * value;
}

void received(const struct header *header, int opcode)
{
	int length = 64;
	int assigned;

	assigned = 1;
	efa_tracepoint(handle_completion, header->id, twice(opcode));
	efa_tracepoint(post_recv, header->kind, (uint64_t)length);
	efa_tracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO, "%s %d", label, assigned);
}

int main(int argc, char **argv)
{
	efa_tracepoint(post_send, next(), (size_t)argv);
	efa_tracef("no argument");
	efa_tracef("%d %s", next(), argc > 1 ? argv[1] : "");
	efa_tracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_ERR, "no argument");
	efa_tracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING, "%d", next());
	if (efa_tracepoint_enabled(post_send))
		next();
#ifdef __cplusplus
	efa_tracef("%s", std::to_string(next()).c_str());
	efa_tracepoint(handle_tx_completion, std::to_string(next()).size());
#endif
	return evaluated;
}
