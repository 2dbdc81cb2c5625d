# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: awk -f embed.awk page/index.html >page.c
#
# Makes the page into the two C strings that go around its data. The style sheet and the modules take
# the place of their tags. Each module comes after those that it imports, in a function that keeps its
# other names to itself; so an exported name must be unique, and is imported as it is.

function put(line,    parts, count, i, text) {
	count = split(line, parts, "")
	for (i = 1; i <= count; i++)
		text = text (parts[i] ~ /["\\?]/ ? "\\" : "") parts[i]
	print "\t\"" text "\\n\""
}

function module(path,    line, directory, body, lines, i, names, words, statement, status) {
	while (sub(/[^\/.]+\/\.\.\/|\/\.\//, path ~ /[^\/.]+\/\.\.\// ? "" : "/", path))
		;
	if (seen[path]++)
		return
	directory = path
	sub(/[^\/]*$/, "", directory)
	while ((status = getline line <(top path)) > 0) {
		if (line ~ /^import / || statement != "") {
			statement = line
			if (split(line, words, "'") == 3) {
				statement = ""
				module(directory words[2])
			}
			continue
		}
		if (sub(/^export /, "", line)) {
			split(line, words, /[ (]/)
			names = names words[2] ", "
		}
		body[++lines] = line
	}
	if (status < 0) {
		print "cannot read " top path >"/dev/stderr"
		exit 1
	}
	put("const { " names "} = (() => {")
	for (i = 1; i <= lines; i++)
		put(body[i])
	put("return { " names "};")
	put("})();")
}

BEGIN {
	top = ARGV[1]
	sub(/[^\/]*$/, "", top)
	print "const char page_head[] ="
}

/<link rel="stylesheet"/ {
	put("<style>")
	while ((getline line <(top "style.css")) > 0)
		put(line)
	put("</style>")
	next
}

/<script type="module"/ {
	put("<script type=\"module\">")
	module("./main.js")
	put("</script>")
	next
}

/^DATA$/ {
	print ", page_tail[] = \"\\n\""
	next
}

{ put($0) }

END { print ";" }
