# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Usage: awk -f events-to-markdown.awk efa_tp_def.h
#
# Prints the reference of the events. The top of the header describes the "@KIND NAME: text" items
# of its comments. Each event's fields and their types come from the macros that define the event.
# Fails if a field has no description, or a description no field.

function fail(text) {
	print FILENAME ":" FNR ": " text >"/dev/stderr"
	failed = 1
	exit 1
}

# Output. It is collected in `page`, because the list of sections is printed first.

function put_paragraph(text) {
	page = page "\n" text "\n"
	open_table = ""
}

# Starts a new table unless the previous row had the same headings.
function put_row(headings, cells, rule) {
	if (open_table != headings) {
		rule = headings
		gsub(/[^|]+/, "---", rule)
		put_paragraph("| " headings " |\n|" rule "|")
		open_table = headings
	}
	page = page "| " cells " |\n"
}

function link(text, heading) {
	heading = tolower(heading)
	gsub(/[^a-z0-9_ -]/, "", heading)
	gsub(/ /, "-", heading)
	return "[" text "](#" heading ")"
}

# Fields.

# Reads on until the parentheses of the macro call in the current line are balanced.
function read_call(call, line) {
	call = $0
	while (gsub(/\(/, "(", call) > gsub(/\)/, ")", call) && (getline line) > 0)
		call = call " " line
	return call
}

function first_argument(call) {
	gsub(/^[^(]*\(|,.*/, "", call)
	return call
}

function expand_field_lists(text, name) {
	while (match(text, /EFA_TP_FIELDS_[a-z_]+/)) {
		name = substr(text, RSTART, RLENGTH)
		if (!(name in field_list))
			fail(name " is not defined")
		text = substr(text, 1, RSTART - 1) field_list[name] substr(text, RSTART + RLENGTH)
	}
	return text
}

# A shared field gets the first sentence of its description, and a link to the rest.
function put_field(name, type, text) {
	if (name in own_text) {
		text = own_text[name]
		delete own_text[name]
	} else if (name in shared_text) {
		text = shared_text[name]
		if (index(text, ". "))
			text = substr(text, 1, index(text, ". ")) " " link("More", shared_section[name])
	} else {
		fail("the field " name " has no description")
	}
	put_row("field | type | meaning", "`" name "` | " type " | " text)
}

# Describes the field that the call `macro`(`argument`...) defines.
function put_field_of_call(macro, argument, type) {
	type = "`" argument[1] "`"
	if (macro ~ /_hex$|_HEX$/)
		sub(/`$/, "`, hex", type)

	if (macro ~ /^EFA_TP_(DEC|HEX)$|_integer(_hex)?$/) {
		put_field(argument[2], type)
	} else if (macro ~ /^EFA_TP_TEXT$|_string$/) {
		put_field(argument[1], "string")
	} else if (macro == "EFA_TP_ENUM") {
		put_field(argument[2], link("enumeration", "Enumeration " argument[1]))
	} else if (macro ~ /_enum$/) {
		put_field(argument[4], link("enumeration", "Enumeration " argument[2]))
	} else if (macro ~ /_array(_hex)?$/) {
		put_field(argument[2], "array of " argument[4] " " type)
	} else if (macro ~ /_sequence$/) {
		put_field("_" argument[2] "_length", "`" argument[4] "`")
		put_field(argument[2], "sequence of " type)
	} else {
		fail("cannot describe a field of " macro "()")
	}
}

function put_fields_of_event(call, text, macro, arguments, argument, name) {
	if (call ~ /^EFA_TP_EVENT\(/)
		text = class_definition[first_argument(call)]
	else if (call ~ /^EFA_TP_SINGLE\(/)
		text = call
	else if (call ~ /^EFA_TP_BACKDATED\(/)
		text = call " EFA_TP_DEC(uint32_t, time_high)"
	else
		fail("an @event comment must stand directly above the event's definition")

	text = expand_field_lists(text)
	while (match(text, /(EFA_TP_(DEC|HEX|TEXT|ENUM)|lttng_ust_field_[a-z_]+)\(/)) {
		macro = substr(text, RSTART, RLENGTH - 1)
		text = substr(text, RSTART + RLENGTH)
		arguments = substr(text, 1, index(text, ")") - 1)
		split(arguments, argument, /,[ \t]*/)
		put_field_of_call(macro, argument)
	}
	for (name in own_text)
		fail("the event has no field " name)
}

# Comments.

# An event, a flag or a label is finished by the code below its comment, so it is left `awaited`.
function put_item(kind, name, text) {
	if (kind == "section") {
		section = name
		contents = contents "- " link(name, name) "\n"
		put_paragraph("## " name "\n\n" text)
	} else if (kind == "shared") {
		shared_text[name] = text
		shared_section[name] = section
		put_row("shared field | meaning", "`" name "` | " text)
	} else if (kind == "event") {
		put_paragraph("### `" name "`\n\n" text)
		awaited = kind
	} else if (kind == "field") {
		own_text[name] = text
	} else if (kind == "flags") {
		put_paragraph("### " name "\n\n" text)
	} else if (kind == "enum") {
		put_paragraph("### Enumeration `" name "`\n\n" text)
	} else if (kind == "flag" || kind == "label") {
		awaited = kind
		awaited_cells = "`" name "` | " text
	} else {
		fail("@" kind " is not a kind of item")
	}
}

# Reads the comment that starts in the current line.
function read_comment(line, is_last, kind, name, text) {
	line = $0
	do {
		is_last = sub(/[ \t]*\*\/$/, "", line)
		sub(/^[ \t]*(\/\*\*|\*)[ \t]*/, "", line)
		if (match(line, /^@[a-z]+ [^:]+: /)) {
			if (kind)
				put_item(kind, name, text)
			kind = substr(line, 2, index(line, " ") - 2)
			name = substr(line, length(kind) + 3, index(line, ": ") - length(kind) - 3)
			text = substr(line, index(line, ": ") + 2)
		} else if (line != "") {
			text = text (text ~ /\n$/ ? "" : " ") line
		} else if (!is_last) {
			text = text "\n\n"
		}
	} while (!is_last && (getline line) > 0)
	put_item(kind, name, text)
}

/^[ \t]*\/\*\*/ {
	read_comment()
	next
}

/^#define EFA_TP_FIELDS_/ {
	name = $2
	sub(/^#define [A-Za-z_]+/, "")
	while (sub(/\\$/, "") && (getline continuation) > 0)
		$0 = $0 continuation
	field_list[name] = $0
	next
}

/^EFA_TP_CLASS\(/ { class_definition[first_argument($0)] = read_call() }

/^\tEFA_TP_[A-Z_]+ = [0-9a-fx]+,$/ { constant[$1] = substr($3, 1, length($3) - 1) }

awaited == "event" { put_fields_of_event(read_call()) }

awaited == "flag" { put_row("bit | name | meaning", constant[$1] " | " awaited_cells) }

awaited == "label" {
	value = $NF
	sub(/\)+$/, "", value)
	if (value in constant)
		value = constant[value]
	if (value !~ /^[0-9]+$/)
		fail("cannot find the value of this label")
	put_row("value | label | meaning", value " | " awaited_cells)
}

{ awaited = "" }

END {
	if (!failed)
		printf "\n%s%s", contents, page
}
