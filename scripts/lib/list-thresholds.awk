# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: awk -f list-thresholds.awk HEADER...
#
# Prints a row for each comment "@threshold NAME (unit): sentence", with the value of the line
# "#define NAME digits". Fails unless each comment has a value, and each value a comment.

function fail(text) {
	print "list-thresholds.awk: " text >"/dev/stderr"
	exit 1
}

BEGIN { OFS = "\t" }

/^#define [A-Z_]+ [0-9]+$/ { value[$2] = $3 }

/@threshold [A-Z_]+ \([^)]+\): / && !/"@threshold/ {
	comment = $0
	while (comment !~ /\*\/$/ && (getline line) > 0)
		comment = comment (line ~ /^ \* / ? substr(line, 3) : line)
	gsub(/^.*@threshold | \*\/$/, "", comment)

	name = names[++count] = substr(comment, 1, index(comment, " ") - 1)
	unit[name] = substr(comment, length(name) + 3, index(comment, "): ") - length(name) - 3)
	sentence[name] = substr(comment, index(comment, "): ") + 3)
}

END {
	for (name in value)
		if (!(name in unit))
			fail(name " has no @threshold comment")
	for (i = 1; i <= count; i++) {
		name = names[i]
		if (!(name in value))
			fail(name " has no #define")
		if (unit[name] == "ns")
			shown = value[name] / 1e6 " ms"
		else
			shown = value[name] (unit[name] == "%" ? "" : " ") unit[name]
		print "Thresholds", name, shown, sentence[name]
	}
}
