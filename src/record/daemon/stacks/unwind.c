/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libdw gets only the copy, so it never attaches to the process. It reads no debug files either. */

#include "config.h"

#include "record/daemon/stacks/unwind.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/elf_file.h"

/* libdw reads the vDSO, and a file that has been deleted, from the process's memory. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	const struct sampled_process *process = *data;
	const struct mapping *mapping = mappings_find(&process->mappings, base);
	char *path = mapping ? mapping_file(mapping, process->pid) : NULL;
	int fd;

	if (!path)
		return dwfl_linux_proc_find_elf(module, data, name, base, file_name, elf);
	open_regular_file(path, &fd);
	free(path);
	return fd;
}

/* libdw's standard search would ask a debuginfod server. */
static int find_no_debug_file(
	Dwfl_Module *module __attribute__((unused)), void **data __attribute__((unused)),
	const char *name __attribute__((unused)), Dwarf_Addr base __attribute__((unused)),
	const char *file __attribute__((unused)), const char *link __attribute__((unused)),
	GElf_Word crc __attribute__((unused)), char **found __attribute__((unused)))
{
	return -1;
}

static int set_process(Dwfl_Module *module __attribute__((unused)), void **data,
		       const char *name __attribute__((unused)),
		       Dwarf_Addr start __attribute__((unused)), void *process)
{
	*data = process;
	return DWARF_CB_OK;
}

/* To libdw, the process has one thread: the current sample. */
static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
	if (*thread)
		return 0;
	*thread = unwinder;
	return dwfl_pid(dwfl);
}

static bool read_word(Dwfl *dwfl __attribute__((unused)), Dwarf_Addr address, Dwarf_Word *word,
		      void *arg)
{
	const struct sample *sample = ((struct unwinder *)arg)->sample;
	uint64_t offset = address - sample->start;

	if (offset >= sample->size || sample->size - offset < sizeof(*word))
		return false;
	memcpy(word, sample->bytes + offset, sizeof(*word));
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *arg)
{
	const struct registers *registers = &((struct unwinder *)arg)->sample->registers;

	dwfl_thread_state_register_pc(thread, registers->pc);
	return registers->has_all ?
		       dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, registers->each) :
		       dwfl_thread_state_registers(thread, REGISTER_SP, 1,
						   &registers->each[REGISTER_SP]);
}

bool unwinder_open(struct unwinder *unwinder, const struct sampled_process *process)
{
	static const Dwfl_Callbacks files = { .find_elf = find_elf,
					      .find_debuginfo = find_no_debug_file };
	static const Dwfl_Thread_Callbacks threads = { .next_thread = next_thread,
						       .memory_read = read_word,
						       .set_initial_registers = set_registers };
	Dwfl *dwfl = dwfl_begin(&files);

	*unwinder = (struct unwinder){ process, .dwfl = dwfl };
	return dwfl && !dwfl_linux_proc_report(dwfl, process->pid) &&
	       !dwfl_report_end(dwfl, NULL, NULL) &&
	       !dwfl_getmodules(dwfl, set_process, (void *)process, 0) &&
	       dwfl_attach_state(dwfl, NULL, process->pid, &threads, unwinder);
}

enum frame_kind {
	/* No call frame information covers the address. */
	FRAME_UNKNOWN,
	FRAME_CALLED,
	/* It marks its return address as undefined, as the first function of a thread does. */
	FRAME_OUTERMOST,
};

static enum frame_kind kind_of_frame(Dwfl *dwfl, uint64_t address)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
	Dwarf_Op room[3], *ops = NULL;
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = module ? dwfl_module_eh_cfi(module, &bias) : NULL;
	Dwarf_Frame *frame;
	size_t count = 1;

	if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return FRAME_UNKNOWN;
	dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL), room, &ops, &count);
	free(frame);
	return !count && ops ? FRAME_OUTERMOST : FRAME_CALLED;
}

struct walk {
	const struct unwinder *unwinder;
	struct return_addresses *addresses;
	enum frame_kind last;
};

/* Without call frame information libdw would guess from a frame pointer, and could skip callers. */
static int add_frame(Dwfl_Frame *frame, void *arg)
{
	struct walk *walk = arg;
	struct return_addresses *addresses = walk->addresses;
	const struct mapping *mapping;
	bool was_interrupted;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, &was_interrupted))
		return DWARF_CB_ABORT;
	pc += was_interrupted;
	mapping = mappings_find(&walk->unwinder->process->mappings, pc - 1);
	/* Anything else could be data of the job's. */
	if (!mapping || !mapping->is_executable)
		return DWARF_CB_ABORT;
	addresses->each[addresses->count++] = pc;
	walk->last = kind_of_frame(walk->unwinder->dwfl, pc - 1);
	return walk->last == FRAME_CALLED && addresses->count < FRAMES_MAX ? DWARF_CB_OK :
									     DWARF_CB_ABORT;
}

bool unwind(struct unwinder *unwinder, const struct sample *sample,
	    struct return_addresses *addresses)
{
	struct walk walk = { unwinder, addresses, FRAME_UNKNOWN };

	unwinder->sample = sample;
	addresses->count = 0;
	dwfl_getthread_frames(unwinder->dwfl, unwinder->process->pid, add_frame, &walk);
	return walk.last == FRAME_OUTERMOST;
}

const char *unwinder_function(const struct unwinder *unwinder, uint64_t address)
{
	Dwfl_Module *module = dwfl_addrmodule(unwinder->dwfl, address - 1);

	return (module ? dwfl_module_addrname(module, address - 1) : NULL) ?: "";
}
