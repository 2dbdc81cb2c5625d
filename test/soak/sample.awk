# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# For the pids on standard input, prints a line each:
# NAME/PID, KiB of private memory, KiB of shared mappings, mappings, descriptors, KiB resident.

function hex(text,    i, value) {
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

# Read through cat, because awk aborts on the files of a process that has just ended.
{
	pid = $1
	split("", status)
	shared = mappings = descriptors = 0
	files = "exec 2>/dev/null; cd /proc/" pid " && ls fd && cat maps status"
	while ((files | getline) > 0) {
		if (NF == 1 && $1 ~ /^[0-9]+$/) {
			descriptors++
		} else if ($1 ~ /:$/) {
			status[$1] = $2
		} else if (split($1, range, "-") == 2) {
			mappings++
			if ($2 ~ /s$/)
				shared += (hex(range[2]) - hex(range[1])) / 1024
		}
	}
	close(files)
	if ("RssAnon:" in status)
		print status["Name:"] "/" pid, status["RssAnon:"] + status["VmSwap:"], shared, mappings,
		      descriptors, status["VmRSS:"]
}
