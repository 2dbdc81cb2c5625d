# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Makes a man page from NAME.SECTION.in, with VERSION, DATE and DOCS from the environment.
#
# It adds the title, includes the file of each `.so` line, and replaces @docs@ with DOCS. Every dash
# becomes roff's minus, since a hyphen cannot be pasted into a shell.

function put(line, at) {
	if (line ~ /^\.\\"/)
		return
	if ((at = index(line, "@docs@")))
		line = substr(line, 1, at - 1) "\"\\%" ENVIRON["DOCS"] substr(line, at + length("@docs@")) "\""
	gsub(/-/, "\\-", line)
	print line
}

FNR == 1 {
	name = directory = FILENAME
	sub(/.*\//, "", name)
	sub(/[^\/]*$/, "", directory)
	split(name, word, ".")
	printf ".TH %s %s %s \"efa-trace %s\" \"efa-trace manual\"\n",
		toupper(word[1]), word[2], ENVIRON["DATE"], ENVIRON["VERSION"]
	put(".nh")
	put(".ad l")
}

$1 == ".so" {
	while ((status = getline line <(directory $2)) > 0)
		put(line)
	if (status < 0) {
		print FILENAME ":" FNR ": cannot read " $2 >"/dev/stderr"
		exit 1
	}
	close(directory $2)
	next
}

{ put($0) }
