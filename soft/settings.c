/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses the EFA_SOFT_* variables. */

#include "settings.h"

#include <ctype.h>
#include <unistd.h>

#include "warn.h"

#define SEPARATORS ", \t\r\n"

struct soft_settings soft_settings;

/* A kind of value: its description for an error message, and its units. */
struct soft_quantity {
	const char *description;
	struct {
		const char *suffix;
		uint64_t factor;
	} units[5];
};

static const struct soft_quantity number = { "a whole number", { { "", 1 } } };
static const struct soft_quantity percent = { "a whole percentage such as 5%", { { "%", 1 } } };
static const struct soft_quantity duration = {
	"a time such as 200us, 5ms or 2s",
	{ { "ns", 1 }, { "us", SOFT_US }, { "ms", SOFT_MS }, { "s", SOFT_SECOND } }
};
static const struct soft_quantity rate = {
	"a rate such as 500kB/s, 10MB/s or 1GB/s",
	{ { "B/s", 1 }, { "kB/s", 1000 }, { "MB/s", 1000000 }, { "GB/s", 1000000000 } }
};

#define FAULT(name, quantity, min, max)                                        \
	{                                                                      \
#name, offsetof(struct soft_faults, name), &quantity, min, max \
	}
#define HOUR (3600 * SOFT_SECOND)

static const struct soft_fault_setting {
	const char *name;
	size_t offset;
	const struct soft_quantity *quantity;
	uint64_t min, max;
} faults[] = {
	FAULT(delay, duration, 0, HOUR),       FAULT(reorder, duration, 0, HOUR),
	FAULT(timeout, duration, 0, HOUR),     FAULT(rate, rate, 1, UINT64_MAX),
	FAULT(loss, percent, 0, 99),	       FAULT(silent_after, number, 0, UINT64_MAX),
	FAULT(max_qp, number, 1, SOFT_MAX_QP), FAULT(max_mr, number, 1, SOFT_MAX_MR),
	FAULT(seed, number, 0, UINT64_MAX),
};

/* FNV-1a. */
static uint64_t hash(uint64_t seed, const char *text)
{
	uint64_t value = 0xcbf29ce484222325 ^ seed << 16;

	while (*text)
		value = (value ^ (unsigned char)*text++) * 0x100000001b3;
	return value ^ value >> 32;
}

static const char *getenv_nonempty(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

/* Parses a number with a unit. On failure, prints a warning about `name` and returns false. */
static bool parse(const char *name, const char *text, const struct soft_quantity *quantity,
		  uint64_t min, uint64_t max, uint64_t *value)
{
	char *end;
	uint64_t digits;

	errno = 0;
	digits = strtoull(text, &end, 10);
	for (size_t i = 0; isdigit((unsigned char)*text) && quantity->units[i].suffix; i++) {
		if (strcasecmp(end, quantity->units[i].suffix) != 0)
			continue;
		if (!errno && !__builtin_mul_overflow(digits, quantity->units[i].factor, value) &&
		    *value >= min && *value <= max)
			return true;
		soft_warn("%s=%s is out of range: see docs/reference/environment.md", name, text);
		return false;
	}
	soft_warn("%s must be %s, not '%s'", name, quantity->description, text);
	return false;
}

/* The NICs that the next fault applies to. */
struct soft_nic_range {
	uint64_t first, last;
};

static bool add_fault(const char *name, const char *text, struct soft_nic_range *nics)
{
	uint64_t value;

	if (!strcmp(name, "card")) {
		if (!parse(name, text, &number, 0, soft_settings.nic_count - 1, &value))
			return false;
		*nics = (struct soft_nic_range){ value, value };
		return true;
	}
	if (!strcmp(name, "unreachable") && !*text) {
		name = "silent_after";
		text = "0";
	}
	for (const struct soft_fault_setting *fault = faults;
	     fault < faults + soft_array_size(faults); fault++) {
		if (strcmp(name, fault->name) != 0)
			continue;
		if (!parse(name, text, fault->quantity, fault->min, fault->max, &value))
			return false;
		for (uint64_t nic = nics->first; nic <= nics->last; nic++)
			memcpy((char *)&soft_settings.faults[nic] + fault->offset, &value,
			       sizeof(value));
		return true;
	}
	soft_warn("EFA_SOFT_FAULTS has no fault '%s%s%s': choose from delay=, reorder=, loss=, "
		  "rate=, unreachable, silent_after=, timeout=, max_qp=, max_mr=, seed= and card=",
		  name, *text ? "=" : "", text);
	return false;
}

static bool read_faults(void)
{
	struct soft_nic_range nics = { 0, soft_settings.nic_count - 1 };
	char *list = strdup(getenv_nonempty("EFA_SOFT_FAULTS") ?: "");
	char *rest = list, *value;
	bool valid = list;

	for (unsigned int nic = 0; nic < soft_settings.nic_count; nic++)
		soft_settings.faults[nic] = (struct soft_faults){ .timeout = SOFT_SECOND,
								  .silent_after = SOFT_NEVER,
								  .max_qp = SOFT_MAX_QP,
								  .max_mr = SOFT_MAX_MR };
	while (valid && (value = strsep(&rest, SEPARATORS))) {
		const char *name = strsep(&value, "=");

		if (*name || value)
			valid = add_fault(name, value ?: "", &nics);
	}
	free(list);
	return valid;
}

static bool read_rdma(void)
{
	const char *rdma = getenv_nonempty("EFA_SOFT_RDMA") ?: "write";

	soft_settings.rdma_write = !strcmp(rdma, "write");
	soft_settings.rdma_read = soft_settings.rdma_write || !strcmp(rdma, "read");
	if (soft_settings.rdma_read || !strcmp(rdma, "none"))
		return true;
	soft_warn("EFA_SOFT_RDMA must be none, read or write, not '%s'", rdma);
	return false;
}

static bool read_data_path(void)
{
	const char *path = getenv_nonempty("EFA_SOFT_DATA_PATH") ?: "verbs";

	soft_settings.direct = !strcmp(path, "direct");
	if (soft_settings.direct || !strcmp(path, "verbs"))
		return true;
	soft_warn("EFA_SOFT_DATA_PATH must be verbs or direct, not '%s'", path);
	return false;
}

bool soft_settings_read(void)
{
	const char *node = getenv_nonempty("EFA_SOFT_NODE");
	uint64_t nics;

	soft_settings.fabric = hash(geteuid(), getenv_nonempty("EFA_SOFT_FABRIC") ?: "");
	soft_settings.node = node ? hash(0, node) : soft_random_id();
	if (!parse("EFA_SOFT_CARDS", getenv_nonempty("EFA_SOFT_CARDS") ?: "1", &number, 1,
		   SOFT_MAX_NICS, &nics))
		return false;
	soft_settings.nic_count = nics;
	return read_rdma() && read_data_path() && read_faults();
}
