/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Patches the global offset table of a loaded ELF object. */

#include "core/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The relocations that fill in a function's address: for the PLT, and for -fno-plt. */
#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#elif defined(__aarch64__)
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#else
/* EFA exists only on x86-64 and Arm64 instances. */
#define IS_IMPORT(type) false
#endif

struct efa_tp_library {
	/* Any address inside the library. */
	uintptr_t code;
	struct dl_phdr_info info;
	const ElfW(Dyn) * dynamic;
	/* The pages that the dynamic loader made read-only after relocation. */
	uintptr_t relro_start, relro_end;
};

static bool contains_address(const struct dl_phdr_info *info, uintptr_t address)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

static void describe_library(struct efa_tp_library *library, const struct dl_phdr_info *info)
{
	uintptr_t page_mask = -(uintptr_t)getpagesize();

	library->info = *info;
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_DYNAMIC)
			library->dynamic = (const void *)start;
		if (segment->p_type == PT_GNU_RELRO) {
			library->relro_start = start & page_mask;
			library->relro_end = (start + segment->p_memsz) & page_mask;
		}
	}
}

static int match_library(struct dl_phdr_info *info, size_t size, void *arg)
{
	struct efa_tp_library *library = arg;

	(void)size;
	if (!contains_address(info, library->code))
		return 0;
	describe_library(library, info);
	return 1;
}

static uintptr_t dynamic_value(const struct efa_tp_library *library, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = library->dynamic; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/*
 * glibc converts these entries to addresses if the dynamic section is writable. Otherwise, and with
 * other loaders, they remain offsets.
 */
static const void *dynamic_pointer(const struct efa_tp_library *library, ElfW(Sxword) tag)
{
	uintptr_t value = dynamic_value(library, tag);

	return (const void *)(contains_address(&library->info, value) ?
				      value :
				      library->info.dlpi_addr + value);
}

/*
 * Returns the function that an import resolves to. With lazy binding, an import that was never
 * called points to a PLT stub in the library itself, and calling the stub would undo the patch. In
 * that case, look the function up in the loader's order: first in preloaded and global libraries,
 * and then in the library's own dependencies.
 */
static void *resolve(const struct efa_tp_library *library, void *target, const char *name)
{
	void *handle;

	if (!contains_address(&library->info, (uintptr_t)target))
		return target;
	target = dlsym(RTLD_DEFAULT, name);
	if (target)
		return target;
	handle = dlopen(library->info.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
	if (!handle)
		return NULL;
	target = dlsym(handle, name);
	dlclose(handle);
	return target;
}

/* The kernel ORs 0 into the word, and fails instead of raising a signal. */
static bool is_writable(void *word)
{
	return syscall(SYS_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
		       FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/*
 * Returns an errno. Another tool, such as GOTCHA, may have made the page writable, and rely on its
 * staying so.
 */
static int write_slot(const struct efa_tp_library *library, void *_Atomic *slot, void *replacement)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	void *page = (void *)((uintptr_t)slot & ~(page_size - 1));
	bool is_protected = (uintptr_t)slot - library->relro_start <
				    library->relro_end - library->relro_start &&
			    !is_writable((void *)slot);

	if (is_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE))
		return errno;
	*slot = replacement;
	return is_protected && mprotect(page, page_size, PROT_READ) ? errno : 0;
}

static int redirect_slot(const struct efa_tp_library *library, void *_Atomic *slot,
			 const struct efa_tp_import *import)
{
	void *real = resolve(library, *slot, import->name);

	if (!real || real == import->replacement)
		return 0;
	if (import->real)
		*(void *_Atomic *)import->real = real;
	return import->replacement ? write_slot(library, slot, import->replacement) : 0;
}

static int redirect_relocations(const struct efa_tp_library *library, ElfW(Sxword) table_tag,
				ElfW(Sxword) size_tag, const struct efa_tp_import *import)
{
	size_t count = dynamic_value(library, size_tag) / sizeof(ElfW(Rela));
	const ElfW(Rela) *table = dynamic_pointer(library, table_tag);
	const ElfW(Sym) *symbols = dynamic_pointer(library, DT_SYMTAB);
	const char *names = dynamic_pointer(library, DT_STRTAB);
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		const ElfW(Rela) *entry = &table[i];

		if (IS_IMPORT(ELF64_R_TYPE(entry->r_info)) &&
		    !strcmp(names + symbols[ELF64_R_SYM(entry->r_info)].st_name, import->name))
			err = redirect_slot(library,
					    (void *)(library->info.dlpi_addr + entry->r_offset),
					    import);
	}
	return err;
}

int efa_tp_imports_redirect(const void *code, const struct efa_tp_import *imports, size_t count)
{
	struct efa_tp_library library = { .code = (uintptr_t)code };
	int err = 0;

	if (!dl_iterate_phdr(match_library, &library) || !library.dynamic)
		return ENOENT;
	for (size_t i = 0; i < count && !err; i++)
		err = redirect_relocations(&library, DT_JMPREL, DT_PLTRELSZ, &imports[i]) ?:
			      redirect_relocations(&library, DT_RELA, DT_RELASZ, &imports[i]);
	return err;
}

bool efa_tp_imports_needs(const struct efa_tp_library *library, const char *soname)
{
	const char *names = dynamic_pointer(library, DT_STRTAB);

	for (const ElfW(Dyn) *entry = library->dynamic; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_NEEDED && !strcmp(names + entry->d_un.d_val, soname))
			return true;
	return false;
}

static int read_load_state(struct dl_phdr_info *info, size_t size, void *arg)
{
	(void)size;
	*(struct efa_tp_load_state *)arg =
		(struct efa_tp_load_state){ .adds = info->dlpi_adds, .subs = info->dlpi_subs };
	return 1;
}

struct efa_tp_load_state efa_tp_imports_load_state(void)
{
	struct efa_tp_load_state state = { 0 };

	dl_iterate_phdr(read_load_state, &state);
	return state;
}

/* dladdr() takes the lock that dlopen() holds throughout. */
void efa_tp_imports_await_loader(void)
{
	Dl_info info;

	dladdr(efa_tp_imports_await_loader, &info);
}

struct pass_state {
	struct efa_tp_import_pass *pass;
	/* The current object. */
	struct efa_tp_library library;
	int err;
};

/* A large library has very many relative relocations, which come first and need no look. */
static void visit_relocations(struct pass_state *state, ElfW(Sxword) table_tag,
			      ElfW(Sxword) size_tag, size_t first)
{
	const struct efa_tp_library *library = &state->library;
	const ElfW(Rela) *table = dynamic_pointer(library, table_tag);
	const ElfW(Rela) *end = table + dynamic_value(library, size_tag) / sizeof(*table);
	const ElfW(Sym) *symbols = dynamic_pointer(library, DT_SYMTAB);
	const char *names = dynamic_pointer(library, DT_STRTAB);

	for (const ElfW(Rela) *entry = table + first; entry < end; entry++) {
		const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
		void *_Atomic *slot = (void *)(library->info.dlpi_addr + entry->r_offset);
		void *target, *replacement;

		if (!IS_IMPORT(ELF64_R_TYPE(entry->r_info)) || symbol->st_shndx != SHN_UNDEF)
			continue;
		target = *slot;
		/* A weak import of a function that was missing must stay NULL. */
		if (!target)
			continue;
		replacement = state->pass->visit(&(struct efa_tp_import_slot){
			library, names + symbol->st_name,
			contains_address(&library->info, (uintptr_t)target) ? NULL : target });
		if (replacement)
			state->err = write_slot(library, slot, replacement) ?: state->err;
	}
}

/* No object can be unloaded during this callback. Unless one was before, new ones come last. */
static int visit_object(struct dl_phdr_info *info, size_t size, void *arg)
{
	struct pass_state *state = arg;
	struct efa_tp_import_pass *pass = state->pass;
	struct efa_tp_library *library = &state->library;

	(void)size;
	if (info->dlpi_adds != pass->until.adds || info->dlpi_subs != pass->until.subs)
		return EAGAIN;
	if ((pass->until.count++ < pass->since.count && pass->until.subs == pass->since.subs) ||
	    !pass->is_wanted(info->dlpi_name))
		return 0;
	*library = (struct efa_tp_library){ 0 };
	describe_library(library, info);
	if (!library->dynamic)
		return 0;
	visit_relocations(state, DT_JMPREL, DT_PLTRELSZ, 0);
	visit_relocations(state, DT_RELA, DT_RELASZ, dynamic_value(library, DT_RELACOUNT));
	return 0;
}

int efa_tp_imports_visit(struct efa_tp_import_pass *pass)
{
	struct pass_state state = { .pass = pass };

	pass->until.count = 0;
	return dl_iterate_phdr(visit_object, &state) ?: state.err;
}
