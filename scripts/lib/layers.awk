# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: awk -f layers.awk docs/architecture.md SOURCE...
#
# Holds the includes of C and the imports of JavaScript to the table of directories in the first file.
# A row can name only those above it, so no circle can be allowed.

function complain(text) {
	print FILENAME ":" FNR ": " text >"/dev/stderr"
	status = 1
}

function directory_of(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}

function tidy(path) {
	while (sub(/\/\.\//, "/", path) || sub(/[^\/.]+\/\.\.\//, "", path))
		;
	return path
}

# Looks where the compiler does. Returns nothing for a header that is not among the sources.
function resolve(name, places, i) {
	split(directory_of(FILENAME) " src prov/efa/src", places, " ")
	for (i = 1; i in places; i++)
		if (tidy(places[i] "/" name) in is_source)
			return tidy(places[i] "/" name)
}

BEGIN {
	for (i = 2; i < ARGC; i++)
		is_source[ARGV[i]]
}

FILENAME == ARGV[1] {
	if (/^## /)
		in_table = $2 == "Directories"
	if (!in_table || !/^\| `/)
		next
	gsub(/`/, "")
	split($0, cell, / *\| */)
	for (i = split(cell[4], below, " "); i; i--) {
		if (!(below[i] in is_listed))
			complain(cell[2] " names " below[i] ", which is not above it")
		for (directory in is_listed)
			if ((below[i], directory) in may_include)
				may_include[cell[2], directory]
	}
	is_listed[cell[2]]
	may_include[cell[2], cell[2]]
	next
}

FNR == 1 && !(directory_of(FILENAME) in is_listed) {
	complain(ARGV[1] " has no row for " directory_of(FILENAME))
}

match($0, /^#[ \t]*include[ \t]*["<][^">]+|(from |import[ (])'\.[^']+/) {
	name = substr($0, RSTART, RLENGTH)
	sub(/^[^"<']*./, "", name)
	if ((target = resolve(name)) != "") {
		if (!((directory_of(FILENAME), directory_of(target)) in may_include))
			complain(directory_of(FILENAME) " may not include " target ": see " ARGV[1])
	} else if (!/include[ \t]*</ && name !~ /^(efa_tp_)?config\.h$/) {
		complain(name " is not one of the product's sources")
	}
}

END { exit status }
