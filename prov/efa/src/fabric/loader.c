/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libefa_tp-fi.so, which loads libefa_tp_hook.so, and with it LTTng, only if the program asks for
 * the hook. libfabric opens every plug-in of its directory in every program, so this library links
 * only with libc.
 */

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/fi_errno.h>

#include "fabric/provider.h"
#include "ipc/message.h"
#include "ipc/rank.h"

/* The hook is in the same directory. libfabric ignores it, since its name does not end in fi.so. */
#define HOOK_FILE "libefa_tp_hook.so"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* `lock` protects these two. The hook is never unloaded. */
static char hook_path[PATH_MAX];
static struct fi_provider *hook;

/* Runs at load time: FI_PROVIDER_PATH may be relative, and the program may call chdir() later. */
static void find_hook(void)
{
	char own_path[PATH_MAX];
	Dl_info self;

	if (!dladdr(hook_path, &self) || !realpath(self.dli_fname, own_path))
		return;
	*strrchr(own_path, '/') = '\0';
	if (snprintf(hook_path, sizeof(hook_path), "%s/" HOOK_FILE, own_path) >= PATH_MAX)
		*hook_path = '\0';
}

static bool is_refused_by_recorder(void)
{
	struct efa_tp_message message = { .type = EFA_TP_LOADING, .rank = efa_tp_rank().rank };
	const char *recorder = secure_getenv(EFA_TP_RECORDER_VARIABLE);

	return recorder && efa_tp_ipc_call(recorder, &message, true, NULL) && message.value;
}

/* Returns NULL if the hook or LTTng is missing. `efa-trace check` says which. */
static struct fi_provider *load_hook(void)
{
	void *library = *hook_path ? dlopen(hook_path, RTLD_NOW) : NULL;
	struct fi_provider *(*init)(void) = library ? dlsym(library, "fi_prov_ini") : NULL;

	return init ? init() : NULL;
}

/* Loads the hook late. That happens if libfabric.conf asks for the hook, and FI_HOOK does not. */
static int open_fabric(struct fi_fabric_attr *attr, struct fid_fabric **result, void *context)
{
	int saved_errno = errno;
	struct fi_provider *loaded;

	pthread_mutex_lock(&lock);
	loaded = hook = hook ?: load_hook();
	pthread_mutex_unlock(&lock);
	errno = saved_errno;
	*result = attr->fabric;
	return loaded ? loaded->fabric(attr, result, context) : -FI_ENOSYS;
}

static void cleanup(void)
{
	pthread_mutex_lock(&lock);
	if (hook)
		hook->cleanup();
	hook = NULL;
	pthread_mutex_unlock(&lock);
}

static bool is_name(const char *text, size_t len, const char *name)
{
	return len == strlen(name) && !strncasecmp(text, name, len);
}

/*
 * Parses FI_HOOK as libfabric does: names are separated by semicolons, are case-insensitive, and
 * may omit the prefix ofi_hook_.
 */
static bool is_in_fi_hook(void)
{
	for (const char *rest = getenv("FI_HOOK") ?: ""; *rest; rest += *rest == ';') {
		size_t len = strcspn(rest, ";");

		if (is_name(rest, len, EFA_TP_HOOK) || is_name(rest, len, EFA_TP_PROVIDER_NAME))
			return true;
		rest += len;
	}
	return false;
}

EFA_TP_EXPORT struct fi_provider *fi_prov_ini(void)
{
	static struct fi_provider provider = EFA_TP_PROVIDER(open_fabric, cleanup);
	struct fi_provider *result = &provider;
	int saved_errno = errno;

	pthread_mutex_lock(&lock);
	find_hook();
	/* Load now, so that the recorder also learns of a process that never opens a fabric. */
	if (is_in_fi_hook())
		result = is_refused_by_recorder() ? NULL : load_hook();
	pthread_mutex_unlock(&lock);
	errno = saved_errno;
	return result;
}
