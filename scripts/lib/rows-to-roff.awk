# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Turns the table rows that rows-to-markdown.awk takes into a tagged list for a man page. The last
# cell is the item's text. The second cell is its tag, and any further cells follow in parentheses.
# man/page.awk escapes the dashes.

function escape(text) {
	gsub(/\\/, "\\e", text)
	gsub(/'/, "\\(aq", text)
	gsub(/~/, "\\(ti", text)
	gsub(/`/, "", text)
	return "\\&" text
}

BEGIN { FS = "\t" }

NF > 2 {
	tag = "\\fB" $2 "\\fR"
	# The value of an option is in italics.
	if (match($2, / [A-Z]+$/))
		tag = "\\fB" substr($2, 1, RSTART) "\\fI" substr($2, RSTART + 1) "\\fR"
	for (i = 3; i < NF; i++)
		tag = tag " (" escape($i) ")"
	print ".TP\n" tag "\n" escape($NF)
}
