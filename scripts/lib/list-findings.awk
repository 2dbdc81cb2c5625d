# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: awk -f list-findings.awk RULE.c...
#
# Prints a row for each FINDING_KIND(name, "sentence"), which may take several lines.

BEGIN { OFS = "\t" }

/^FINDING_KIND\(/ {
	statement = $0
	while (statement !~ /\);$/ && (getline line) > 0)
		statement = statement line

	kind = statement
	gsub(/^FINDING_KIND\(|,.*/, "", kind)
	sub(/^[^"]*"/, "", statement)
	gsub(/"[ \t]*"|"\);$/, "", statement)
	print "Kinds of finding", kind, statement
}
