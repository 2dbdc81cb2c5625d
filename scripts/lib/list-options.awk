# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: efa-trace COMMAND --help | awk -v command=COMMAND -f list-options.awk
#
# Prints the row "COMMAND, usage", and then "COMMAND, option, meaning" for each option.

BEGIN { OFS = "\t" }

sub(/^Usage: /, "") { print command, "`" $0 "`" }

/^[^ ]/ { in_options = $0 == "Options:" }

# An option's value is a word in capitals, and its meaning starts in lower case.
in_options && match($0, /^  (-., )?--[a-z-]+( [A-Z]+)? /) {
	meaning = substr($0, RLENGTH)
	sub(/^ +/, "", meaning)
	print command, substr($0, 3, RLENGTH - 3), meaning
}
