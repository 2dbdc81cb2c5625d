/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Looks for NICs in sysfs, where libibverbs does. */

#include "config.h"

#include "launch/nics.h"

#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "launch/components.h"

static bool has_efa_driver(const char *devices, const char *name)
{
	char *link = text_format("%s/%s/device/driver", devices, name);
	char *driver = realpath(link, NULL);
	bool efa = driver && !strcmp(basename(driver), "efa");

	free(driver);
	free(link);
	return efa;
}

unsigned int efa_nic_count_in(const char *devices)
{
	DIR *dir = opendir(devices);
	const struct dirent *entry;
	unsigned int nics = 0;

	while (dir && (entry = readdir(dir)))
		nics += has_efa_driver(devices, entry->d_name);
	if (dir)
		closedir(dir);
	return nics;
}

unsigned int efa_nic_count(void)
{
	char *devices = text_format("%s/class/infiniband", getenv("SYSFS_PATH") ?: "/sys");
	unsigned int nics = efa_nic_count_in(devices);

	free(devices);
	return nics;
}

bool efa_device_present(void)
{
	return strstr(getenv("LD_PRELOAD") ?: "", soft_device_component.file) || efa_nic_count();
}
