/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* This and user_work.c make a user's program, in C or C++, with tracepoints in both files. */

#include "efa_tp.h"

void work(int step);

int main(void)
{
	efa_tracepoint(post_send, 1, 2);
	work(5);
	if (efa_tracepoint_enabled(handle_tx_completion))
		efa_tracepoint(handle_tx_completion, 1);
	return 0;
}
