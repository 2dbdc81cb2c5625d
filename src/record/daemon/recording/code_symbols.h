/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Emits efa:record_symbol for the return addresses that other events of the recorder hold. */

#ifndef RECORD_DAEMON_RECORDING_CODE_SYMBOLS_H
#define RECORD_DAEMON_RECORDING_CODE_SYMBOLS_H

#include "base/hash_table.h"
#include "record/daemon/recording/mappings.h"
#include "record/daemon/recording/recording.h"

/* What is known of one process's code. It outlives the process, for later snapshots. */
struct process_code {
	struct process_code *next;
	struct code_symbols *symbols;
	/* As in struct job_process. */
	pid_t pid, outer_pid;
	/* Its struct job_process is gone. */
	bool has_ended;
	/* Its executable mappings. */
	struct mappings mappings;
	/* Of struct symbol_record, by address: those that have been emitted. */
	struct hash_table emitted;
	/* Its latest stacks, which point into `stack_arena`. The files in stacks/ write these. */
	struct stacks_record stacks;
	struct arena stack_arena;
	/* It has made progress since then. */
	bool has_resumed;
};

/* The code of all processes. Set `recording`, and zero the rest. */
struct code_symbols {
	const struct recording *recording;
	/* Newest first. */
	struct process_code *first;
	/* Of struct mapped_binary, by inode and the hash of its path. */
	struct hash_table binaries;
	/* Of struct symbol_record, by binary and offset in the file. */
	struct hash_table records;
	/* The binary that was read last. Only that one is kept open. */
	struct mapped_binary *open_binary;
	struct arena arena;
};

struct process_code *process_code_add(struct code_symbols *symbols, pid_t pid, pid_t outer_pid);

/* Call it once nothing refers to `code` any more. */
void process_code_end(struct process_code *code);

/*
 * Copies the process's mappings, so that its addresses can still be described when it has ended.
 * Call it while the process waits for a reply.
 */
void process_code_save_mappings(struct process_code *code);

/* Emits the event for a return address, unless it has already. Returns NULL if there is none. */
const struct symbol_record *process_code_emit_symbol(struct process_code *code, uint64_t address);

/* Emits every symbol and the latest stacks of every process again, for a snapshot. */
void code_symbols_repeat(const struct code_symbols *symbols);

#endif /* RECORD_DAEMON_RECORDING_CODE_SYMBOLS_H */
