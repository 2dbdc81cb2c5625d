/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses the variables and their values. The wrapper of `record` adds those for the recorder. */

#include "config.h"

#include "launch/environment.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "efa_tp_config.h"
#include "ipc/mpi_table.h"
#include "launch/components.h"
#include "launch/libfabric.h"
#include "launch/program.h"

#define HOOK "efa_tp"

/* Returns the place of a variable's value. A new entry starts with the user's value. */
static char **variable_slot(struct environment *environment, const char *name)
{
	size_t i = 0;

	while (i < environment->count && strcmp(environment->variables[i].name, name) != 0)
		i++;
	if (i == environment->count) {
		environment->variables[environment->count++].name = name;
		environment->variables[i].value = text_format("%s", getenv(name) ?: "");
	}
	return &environment->variables[i].value;
}

static void replace_value(char **value, char *text)
{
	free(*value);
	*value = text;
}

/* Returns the component's directory, or NULL if it is missing or contains one of `separators`. */
static char *search_path_directory(const struct component *component, const char *separators,
				   struct errmsg *errmsg)
{
	char *directory = component_directory(component, errmsg);
	const char *separator = directory ? strpbrk(directory, separators) : NULL;

	if (!separator)
		return directory;
	errmsg_set(
		errmsg,
		"a search path cannot name %s, because of the '%c': move efa-trace to another directory",
		directory, *separator);
	free(directory);
	return NULL;
}

/* Appends to the user's LD_PRELOAD, since a sanitizer's runtime has to stay first. */
static bool add_preload(struct environment *environment, const struct component *component,
			struct errmsg *errmsg)
{
	char *directory = search_path_directory(component, ":;", errmsg);
	char *library, **asan;

	if (!directory)
		return false;
	/* LD_PRELOAD is split at spaces too, and LD_LIBRARY_PATH is not. */
	if (strchr(directory, ' ')) {
		text_list_add(variable_slot(environment, "LD_LIBRARY_PATH"), ":", directory);
		library = text_format("%s", component->file);
	} else {
		library = text_format("%s/%s", directory, component->file);
	}
	text_list_add(variable_slot(environment, "LD_PRELOAD"), ": ", library);
	free(library);
	free(directory);

	/* A program built with gcc's AddressSanitizer would refuse to start behind a preload. */
	asan = variable_slot(environment, "ASAN_OPTIONS");
	if (!strstr(*asan, "verify_asan_link_order"))
		text_list_add(asan, ":", "verify_asan_link_order=0");
	return true;
}

static void add_helper(struct environment *environment, const char *name)
{
	char *library = ust_helper_path(name);

	text_list_add(variable_slot(environment, "LD_PRELOAD"), ": ", library);
	free(library);
}

/* Preloads each LTTng-UST helper whose tracepoint provider is named in `events`. */
static bool add_helpers(struct environment *environment, const char *events, struct errmsg *errmsg)
{
	/* Both kinds of function tracing define the same hooks, and the first one loaded wins. */
	static const struct {
		const char *provider, *library;
	} helpers[] = {
		{ "lttng_ust_cyg_profile_fast", "liblttng-ust-cyg-profile-fast.so.1" },
		{ "lttng_ust_cyg_profile", "liblttng-ust-cyg-profile.so.1" },
		{ "lttng_ust_libc", "liblttng-ust-libc-wrapper.so.1" },
		{ "lttng_ust_pthread", "liblttng-ust-pthread-wrapper.so.1" },
		{ "lttng_ust_dl", "liblttng-ust-dl.so.1" },
	};
	bool any = false;

	for (size_t i = 0; i < COUNT_OF(helpers); i++) {
		if (strstr(events, helpers[i].provider)) {
			add_helper(environment, helpers[i].library);
			any = true;
		}
	}
	if (!any)
		return true;
	/* Without this helper, a forked child has its parent's IDs, and may inherit held locks. */
	add_helper(environment, "liblttng-ust-fork.so.1");
	return add_preload(environment, &guard_component, errmsg);
}

/* Whether FI_PROVIDER_PATH has a directory, and not only "+LIBRARY" entries. */
static bool names_a_directory(const char *path)
{
	for (const char *entry = path; *entry; entry++)
		if ((entry == path || entry[-1] == ':') && *entry != '+' && *entry != ':')
			return true;
	return false;
}

/*
 * Adds `directory` to FI_PROVIDER_PATH. Once that variable names a directory, libfabric looks
 * nowhere else, so its default places are added too.
 */
static void add_provider_directory(struct environment *environment, const char *directory,
				   const char *command)
{
	char **path = variable_slot(environment, "FI_PROVIDER_PATH");
	/* A leading @ tells libfabric that the list is in order of preference. */
	int marker = **path == '@';
	char *directories = text_format("%s", *path + marker);

	if (!**path)
		libfabric_add_library_directories(&directories);
	if (!names_a_directory(*path + marker))
		libfabric_add_default_directory(&directories, command);
	text_list_add(&directories, ":", directory);
	replace_value(path, text_format("%.*s%s", marker, "@", directories));
	free(directories);
}

static bool add_plugin(struct environment *environment, const struct launch_options *options,
		       struct errmsg *errmsg)
{
	char *directory;
	char **hooks;

	if (!EFA_TP_LTTNG)
		return errmsg_set(
			errmsg,
			"this build has no tracepoints: rebuild it with `./configure --with-lttng && make`");
	directory = search_path_directory(&plugin_component, ":", errmsg);
	if (!directory)
		return false;
	add_provider_directory(environment, directory,
			       options->command ? options->command[0] : NULL);
	free(directory);
	/* Check for the hook provider here, since the plug-in cannot report that it is missing. */
	directory = component_directory(&hook_component, errmsg);
	if (!directory)
		return false;
	free(directory);

	/*
	 * Our hook goes first. Behind the user's hooks it would see their objects, not the
	 * provider's.
	 */
	hooks = variable_slot(environment, "FI_HOOK");
	if (!text_list_has(*hooks, ";", HOOK))
		replace_value(hooks, text_format("%s%s%s", HOOK, **hooks ? ";" : "", *hooks));
	return true;
}

bool environment_build(struct environment *environment, const struct launch_options *options,
		       struct errmsg *errmsg)
{
	environment->count = 0;
	if (options->trace && !add_plugin(environment, options, errmsg))
		return false;
	if (options->no_mpi_calls)
		environment_set(environment, EFA_TP_MPI_VARIABLE, "0");
	if (options->force_verbs)
		environment_set(environment, "FI_EFA_USE_DATA_PATH_DIRECT", "0");
	if (options->trace && options->events && *options->events &&
	    !(add_preload(environment, &join_component, errmsg) &&
	      add_helpers(environment, options->events, errmsg)))
		return false;
	return !options->soft || add_preload(environment, &soft_device_component, errmsg);
}

void environment_set(struct environment *environment, const char *name, const char *value)
{
	replace_value(variable_slot(environment, name), text_format("%s", value));
}

void environment_apply(const struct environment *environment)
{
	for (size_t i = 0; i < environment->count; i++)
		if (setenv(environment->variables[i].name, environment->variables[i].value, 1))
			err(EXIT_FAILURE, "cannot set %s", environment->variables[i].name);
}

void environment_free(struct environment *environment)
{
	while (environment->count)
		free(environment->variables[--environment->count].value);
}

int launch_exec(const struct launch_options *options)
{
	struct environment environment;
	struct errmsg errmsg;
	bool ready = environment_build(&environment, options, &errmsg);

	if (ready)
		environment_apply(&environment);
	else
		warnx("%s", errmsg.text);
	environment_free(&environment);
	return ready ? program_exec(options->command) : EXIT_FAILURE;
}
