# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Implements events() of session.bash, which passes its arguments in NAME and WORDS.

BEGIN { words = split(ENVIRON["WORDS"], word, "\t") }

$1 ~ "^(" ENVIRON["NAME"] ")$" {
	line = ""
	for (i = 1; i <= words; i++) {
		at = index(word[i], "=")
		key = at ? substr(word[i], 1, at - 1) : word[i]
		if (!(key in f)) {
			print "efa:" $1 " has no field " key
			exit 1
		}
		if (!at)
			line = line " " f[key]
		else if (f[key] !~ "^(" substr(word[i], at + 1) ")$")
			next
	}
	print substr(line, 2)
}
