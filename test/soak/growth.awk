# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the output of sample.awk for growth. The first fifth of a process's samples is warm-up. The
# median of the last fifth may exceed the median of the second fifth by at most the allowance. The
# variable `allowances` has an allowance for each measure.

BEGIN {
	measures = split("private shared mappings descriptors", measure)
	split(allowances, allowance)
	SAMPLES_MIN = 15
	printf "%-24s %18s %18s %18s %18s %9s\n", "process", "private KiB", "shared KiB", "mappings",
	       "descriptors", "peak RSS"
}

function median(name, column, fifth,    size, n, i, j, value, sorted) {
	size = int(samples[name] / 5)
	for (i = samples[name] - (6 - fifth) * size + 1; n < size; i++) {
		value = seen[name, i, column]
		for (j = n++; j && sorted[j] > value; j--)
			sorted[j + 1] = sorted[j]
		sorted[j + 1] = value
	}
	return sorted[int((size + 1) / 2)]
}

{
	if (!samples[$1]++)
		order[++processes] = $1
	for (column = 1; column <= measures; column++)
		seen[$1, samples[$1], column] = $(column + 1) + 0
	if ($6 + 0 >= peak[$1] + 0)
		peak[$1] = $6
}

END {
	for (i = 1; i <= processes; i++) {
		name = order[i]
		if (samples[name] < SAMPLES_MIN)
			continue
		printf "%-24s", name
		grown = ""
		for (column = 1; column <= measures; column++) {
			before = median(name, column, 2)
			growth = median(name, column, 5) - before
			printf " %18s", sprintf("%d %+d", before, growth)
			if (growth > allowance[column] + 0)
				grown = grown " " measure[column]
		}
		printf " %9d%s\n", peak[name], grown ? "  GROWS:" grown : ""
	}
}
