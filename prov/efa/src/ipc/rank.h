/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rank that a launcher gave this process. */

#ifndef EFA_TP_IPC_RANK_H
#define EFA_TP_IPC_RANK_H

struct efa_tp_rank {
	/* The rank and the number of ranks. Each is -1 if unknown. */
	int rank, ranks;
	/* The name of the environment variable that gave the rank, or "". */
	const char *source;
};

struct efa_tp_rank efa_tp_rank(void);

#endif /* EFA_TP_IPC_RANK_H */
