# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: awk -f layers.awk docs/dev/architecture.md SOURCE...
#
# Checks three rules, on the includes of C and the imports of JavaScript:
# - A directory includes only what the table in the first file allows. A row can name only the rows
#   above it, so the table cannot allow a cycle.
# - NAME.h declares only the functions that NAME.c defines. So each call between files shows as an include.
# - The includes have no cycle, where NAME.c and NAME.h count as one module.

function complain(text) {
	print FILENAME ":" FNR ": " text >"/dev/stderr"
	status = 1
}

function directory_of(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}

function normalize(path) {
	while (sub(/\/\.\//, "/", path) || sub(/[^\/.]+\/\.\.\//, "", path))
		;
	return path
}

# Searches the compiler's include path. Returns nothing for a header that is not among the sources.
function resolve(name, search_path, i) {
	split(directory_of(FILENAME) " src prov/efa/src", search_path, " ")
	for (i = 1; i in search_path; i++)
		if (normalize(search_path[i] "/" name) in is_source)
			return normalize(search_path[i] "/" name)
}

function module_of(path) {
	sub(/\.[ch]$/, "", path)
	return path
}

function add_dependency(from, to) {
	if (from != to && !((from, to) in depends)) {
		depends[from, to]
		dependencies[from] = dependencies[from] " " to
	}
}

# A depth-first search. `path` is the chain of modules that led to this one.
function find_cycles(module, path, targets, i) {
	if (state[module] == "open") {
		print "a cycle of includes: " substr(path, index(path, " " module " ") + 1) module >"/dev/stderr"
		status = 1
	} else if (state[module] != "done") {
		state[module] = "open"
		for (i = split(dependencies[module], targets, " "); i; i--)
			find_cycles(targets[i], path module " -> ")
		state[module] = "done"
	}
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
		add_dependency(module_of(FILENAME), module_of(target))
	} else if (!/include[ \t]*</ && name !~ /^(efa_tp_)?config\.h$/) {
		complain(name " is not one of the product's sources")
	}
}

# clang-format starts each function in the first column. Its return type may be on the line before.
FILENAME ~ /\.[ch]$/ && /^[A-Za-z_]/ && (previous " " $0) !~ /(^| )(static|typedef) / &&
match($0, /(^|[ *])[a-z][a-z0-9_]*\(/) {
	name = substr($0, RSTART, RLENGTH - 1)
	sub(/^[ *]/, "", name)
	# The software device implements rdma-core's interface, which has headers of its own.
	if (name !~ /^(ibv|efadv)_/) {
		if (FILENAME ~ /\.h$/)
			declared_at[name, module_of(FILENAME)] = FILENAME ":" FNR
		else
			defined[name, module_of(FILENAME)] = defined_in[name] = FILENAME
	}
}

{ previous = /^static [^;{}(]*$/ ? $0 : "" }

END {
	for (key in declared_at) {
		split(key, part, SUBSEP)
		if (!(key in defined) && part[1] in defined_in) {
			print declared_at[key] ": " part[1] "() belongs in the header of " defined_in[part[1]] >"/dev/stderr"
			status = 1
		}
	}
	for (i = 2; i < ARGC; i++)
		find_cycles(module_of(ARGV[i]), " ")
	exit status
}
