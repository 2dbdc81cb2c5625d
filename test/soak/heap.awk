# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the heap.PID files of `load -e` for growth. The first file is from an untraced run, and the
# others from traced runs. Growth is the mean of the last fifth minus the mean of the second fifth.
# A traced rank may grow by as much as the untraced one, plus the allowance. The variable
# `allowances` has an allowance for each measure, in KiB.

BEGIN {
	measures = split("private malloc", measure)
	split(allowances, allowance)
}

FNR == 1 {
	name[++runs] = FILENAME
}

{
	seen[runs, FNR, 1] = $1
	seen[runs, FNR, 2] = $2 / 1024
	rounds[runs] = FNR
}

function mean(run, column, fifth,    size, i, sum) {
	size = int(rounds[run] / 5)
	for (i = 1; i <= size; i++)
		sum += seen[run, (fifth - 1) * size + i, column]
	return sum / size
}

END {
	printf "%-24s %18s %18s\n", "between rounds", "private KiB", "malloc KiB"
	for (run = 1; run <= runs; run++) {
		printf "%-24s", name[run]
		grown = rounds[run] == rounds[1] ? "" : " unknown"
		for (column = 1; column <= measures; column++) {
			growth[run, column] = mean(run, column, 5) - mean(run, column, 2)
			printf " %18s", sprintf("%d %+d", mean(run, column, 2), growth[run, column])
			if (growth[run, column] > growth[1, column] + allowance[column])
				grown = grown " " measure[column]
		}
		print grown ? "  GROWS:" grown : ""
	}
}
