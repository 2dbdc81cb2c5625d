# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: HEADINGS=... awk -f rows-to-markdown.awk
#
# Turns rows of tab-separated cells into Markdown. The first cell is the title of the row's section.
# A row with one further cell is a paragraph. Any other row belongs to a table, whose first column
# is set as code, and whose tab-separated headings are in HEADINGS.

BEGIN {
	FS = "\t"
	columns = split(ENVIRON["HEADINGS"], heading, "\t")
	for (i = 1; i <= columns; i++) {
		table_head = table_head "| " heading[i] " "
		rule = rule "|---"
	}
}

$1 != section {
	section = $1
	in_table = 0
	print "\n## " section
}

NF == 2 {
	in_table = 0
	print "\n" $2
	next
}

!in_table++ { print "\n" table_head "|\n" rule "|" }

{
	gsub(/\|/, "\\|")
	printf "| `%s` ", $2
	for (i = 3; i <= NF; i++)
		printf "| %s ", $i
	print "|"
}
