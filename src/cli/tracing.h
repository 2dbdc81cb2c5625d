/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The options that the sub-commands which run a traced command have in common. */

#ifndef CLI_TRACING_H
#define CLI_TRACING_H

#define SOFT_FLAG(options)                                                    \
	{                                                                     \
		"soft", "use the software EFA device", .set = &(options).soft \
	}

#define TRACING_FLAGS(options)                                                              \
	SOFT_FLAG(options),                                                                 \
		{ "no-mpi-calls", "leave the program's MPI calls untraced",                 \
		  .set = &(options).no_mpi_calls },                                         \
	{                                                                                   \
		"force-verbs", "turn off data path direct, to see when packets are posted", \
			.set = &(options).force_verbs                                       \
	}

#endif /* CLI_TRACING_H */
