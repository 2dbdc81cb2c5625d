/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An import leads to a thunk, and the thunk to whatever the import resolved to. So a PMPI tool gets
 * the same calls as before. Imports of PMPI_* are redirected too, since the Fortran bindings use
 * them, and so does a tool that is linked into the program.
 */

#include "mpi/intercept.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "core/dlsym_hook.h"
#include "core/imports.h"
#include "core/recorder.h"
#include "core/spinlock.h"
#include "mpi/state.h"

#define SYMBOLS_MAX 1024
/* How often to start again if another thread loads a library meanwhile. */
#define ATTEMPTS 4
/* The longest that a fork waits for an update, in ms. */
#define FORK_WAIT 200

/* A name that some object imports. */
struct symbol {
	char name[56];
	/* Its definition in the global scope, or else in the MPI library; or NULL. */
	void *target;
	bool is_global;
};

/* The thread that holds `is_busy` owns all of this. */
static struct {
	atomic_bool is_busy;
	/* The thread that holds it across a fork, or 0. */
	_Atomic pthread_t forking;
	efa_tp_mpi_handler_chooser *handler_for;
	struct efa_tp_load_state done;
	struct symbol symbols[SYMBOLS_MAX];
	size_t symbol_count;
	bool has_failed, has_new_callers;
} self;

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* MPI's calls of itself are not the program's, and verbs/ may be patching libfabric right now. */
static bool is_wanted(const char *file)
{
	static const char *const skipped[] = { "mca_",	    "libmca_", "libopen-",
					       "libfabric", "libefa",  "liblttng-" };

	for (size_t i = 0; i < efa_tp_array_size(skipped); i++)
		if (starts_with(basename(file), skipped[i]))
			return false;
	return strcmp(file, efa_tp_mpi.library.file);
}

static struct symbol *find_symbol(const char *name)
{
	for (size_t i = 0; i < self.symbol_count; i++)
		if (!strcmp(self.symbols[i].name, name))
			return &self.symbols[i];
	return NULL;
}

static bool is_dlsym(const char *name)
{
	return *name == 'd' && !strcmp(name, "dlsym");
}

static void *collect(const struct efa_tp_import_slot *slot)
{
	enum efa_tp_mpi_variant variant;
	size_t size;

	if (!(is_dlsym(slot->name) || efa_tp_mpi_function_of(slot->name, &variant)) ||
	    find_symbol(slot->name))
		return NULL;
	size = strlen(slot->name) + 1;
	if (self.symbol_count < SYMBOLS_MAX && size <= sizeof(self.symbols->name))
		memcpy(self.symbols[self.symbol_count++].name, slot->name, size);
	else
		self.has_failed = true;
	return NULL;
}

/*
 * If a program that is not position-independent takes a function's address, dlsym() returns the
 * program's PLT entry. A thunk that called that would call itself.
 */
static bool is_definition(void *address)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info info;

	return dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) &&
	       (!symbol || symbol->st_shndx != SHN_UNDEF);
}

static void resolve(struct symbol *symbol)
{
	void *global = dlsym(RTLD_DEFAULT, symbol->name);

	symbol->is_global = global;
	symbol->target = global ?: dlsym(efa_tp_mpi.library.handle, symbol->name);
	if (global && !is_definition(global)) {
		symbol->target = NULL;
		self.has_failed |= !is_dlsym(symbol->name);
	}
}

/*
 * Returns what the import leads to, or NULL to leave it alone. One that is bound to another
 * function than the expected one may belong to a second MPI library. Only a Fortran binding can be
 * wrapped without knowing its ABI.
 */
static void *target_of(const struct efa_tp_import_slot *slot, bool is_fortran)
{
	const struct symbol *symbol = find_symbol(slot->name);

	if (!symbol)
		return NULL;
	if (!slot->target)
		return symbol->is_global ||
				       efa_tp_imports_needs(slot->library,
							    basename(efa_tp_mpi.library.file)) ?
			       symbol->target :
			       NULL;
	return slot->target == symbol->target ||
			       (is_fortran && !efa_tp_mpi_is_thunk(slot->target)) ?
		       slot->target :
		       NULL;
}

static void on_dlsym(void *handle)
{
	/* RTLD_NEXT comes from the wrappers of functions such as malloc(), and finds nothing new.
	 */
	if (handle != RTLD_NEXT)
		efa_tp_mpi_intercept_update();
}

static void *choose(const struct efa_tp_import_slot *slot)
{
	enum efa_tp_mpi_variant variant;
	struct efa_tp_mpi_binding binding = { .function = efa_tp_mpi_function_of(slot->name,
										 &variant) };
	bool is_fortran = binding.function && variant == EFA_TP_VARIANT_FORTRAN;
	void *thunk;

	if (!binding.function && !is_dlsym(slot->name))
		return NULL;
	binding.real = target_of(slot, is_fortran);
	if (!binding.real)
		return NULL;
	if (!binding.function)
		return efa_tp_dlsym_hook(binding.real, on_dlsym);
	binding.handler = self.handler_for(binding.function, is_fortran);
	binding.arity = binding.function->arity + is_fortran;
	binding.has_large_counts = variant == EFA_TP_VARIANT_LARGE;
	thunk = efa_tp_mpi_thunk_for(&binding);
	self.has_failed |= !thunk;
	self.has_new_callers = true;
	return thunk;
}

/* The names are looked up between two passes, since a pass holds one of the loader's locks. */
static bool redirect_new_objects(void)
{
	struct efa_tp_import_pass pass = { .since = self.done,
					   .until = efa_tp_imports_load_state(),
					   .is_wanted = is_wanted,
					   .visit = collect };
	int err;

	efa_tp_imports_await_loader();
	if (efa_tp_imports_visit(&pass))
		return false;
	for (size_t i = 0; i < self.symbol_count; i++)
		if (!self.symbols[i].target)
			resolve(&self.symbols[i]);
	dlerror();
	pass.visit = choose;
	err = efa_tp_imports_visit(&pass);
	if (err == EAGAIN)
		return false;
	self.has_failed |= err;
	self.done = pass.until;
	return true;
}

/*
 * It never waits for another thread's update: this thread may be in a constructor, and so hold the
 * loader's lock that the other needs.
 */
void efa_tp_mpi_intercept_update(void)
{
	int saved_errno = errno;
	bool has_failed = false, has_new_callers = false;

	if (efa_tp_mpi.phase == EFA_TP_MPI_IDLE || !efa_tp_spin_trylock(&self.is_busy))
		return;
	if (efa_tp_imports_load_state().adds != self.done.adds) {
		for (int i = 0; i < ATTEMPTS && !redirect_new_objects(); i++)
			;
		has_failed = self.has_failed;
		has_new_callers = self.has_new_callers;
		self.has_new_callers = false;
	}
	efa_tp_spin_unlock(&self.is_busy);
	if (has_new_callers)
		efa_tp_recorder_report_mpi_callers();
	if (has_failed)
		efa_tp_mpi_report_failure();
	errno = saved_errno;
}

/*
 * A child would inherit the lock of dl_iterate_phdr() from an update, and hang in its next
 * dlopen(). The wait is bounded, since a signal handler or a constructor may fork.
 */
static void before_fork(void)
{
	int saved_errno = errno;

	for (int waited = 0; waited < FORK_WAIT; waited++) {
		if (efa_tp_spin_trylock(&self.is_busy)) {
			self.forking = pthread_self();
			break;
		}
		usleep(1000);
	}
	errno = saved_errno;
}

static void after_fork(void)
{
	if (self.forking != pthread_self())
		return;
	self.forking = 0;
	efa_tp_spin_unlock(&self.is_busy);
}

void efa_tp_mpi_intercept_start(efa_tp_mpi_handler_chooser *handler_for)
{
	self.handler_for = handler_for;
	pthread_atfork(before_fork, after_fork, after_fork);
	efa_tp_mpi.phase = EFA_TP_MPI_STARTING;
	efa_tp_mpi_intercept_update();
}
