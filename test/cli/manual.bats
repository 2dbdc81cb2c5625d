# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the man pages and the shell completion against what the command accepts.
# shellcheck disable=SC2154 # bats sets stderr.

load ../lib
load cli

# options_of COMMAND: prints the long options in the command's help.
options_of() {
	"$EFA_TRACE" "$1" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' | sort
}

# page NAME: prints a man page as plain text, without folding its lines.
page() {
	mandoc -T ascii -O width=500 "$BUILD/man/$1" | sed 's/.\x08//g'
}

# choices_of COMMAND: prints each option that takes one of a few values, followed by those values.
# They come from the error message for an invalid value.
choices_of() {
	local option
	for option in $("$EFA_TRACE" "$1" --help | sed -nE 's/^  (--[a-z-]+) [A-Z].*/\1/p'); do
		"$EFA_TRACE" "$1" "$option" '?' --help 2>&1 || true
	done | sed -nE 's/^efa-trace: (--[a-z-]+) \?: give ([a-z]+(, [a-z]+)* or [a-z]+)$/\1 \2/p' | sed 's/,\| or//g'
}

# completions LINE: prints what a tab at its end offers, on one line.
completions() {
	# shellcheck disable=SC2016
	PATH=$BUILD:$PATH bash -c '
		source /usr/share/bash-completion/bash_completion
		source "$BUILD/completion/efa-trace"
		compopt() { :; }
		COMP_LINE=$1 COMP_POINT=${#1}
		read -ra COMP_WORDS < <(sed -E "s/[=:]/ & /g" <<<"$1")
		[[ $1 != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_efa_trace
		printf "%s\n" "${COMPREPLY[@]}"' bash "$1" | sort -u | paste -sd ' '
}

sorted() {
	tr ' |' '\n' | sort | paste -sd ' '
}

@test "every man page is valid roff, and refers only to pages and files that exist" {
	local page name
	mandoc -T lint -W warning "$BUILD"/man/*.1 "$BUILD/man/efa_tracepoint.3"
	for page in "$BUILD"/man/*.1 "$BUILD/man/efa_tracepoint.3"; do
		page "${page##*/}" >text
		while read -r name; do
			[[ -e $BUILD/man/$name ]] || fail "$page names $name"
		done < <(grep -oE 'efa[a-z_-]+\([13]\)' text | tr '(' . | tr -d ')')
		name=$(grep -oE 'docs/[a-z/]+\.md' text)
		(cd "$SOURCE" && xargs ls <<<"$name")
	done
}

@test "each command has a page with just its options, their values and an example" {
	local command option choices choice count=0
	for command in $(sub_commands); do
		contains "$(page efa-trace.1)" "efa-trace-$command(1)"
		page "efa-trace-$command.1" >text
		contains "$(<text)" "efa-trace-$command - "
		contains "$(sed -n '/^EXAMPLES/,$p' text)" "efa-trace $command"
		same "$(sed -nE '/^OPTIONS/,/^[A-Z]/ s/^ {7}(-., )?(--[a-z-]+).*/\2/p' text | sort)" "$(options_of "$command")"
		while read -r option choices; do
			sed -n "/^ \{7\}$option /,/^$/p" text >entry
			for choice in $choices; do
				grep -qw "$choice" entry || fail "the page of $command lacks $option $choice"
			done
			count=$((count + 1))
		done < <(choices_of "$command")
	done
	((count > 10))
}

@test "each example of a reading command runs, from the man pages and from the help" {
	local command count=0
	cp -r "$SOURCE/test/fixtures/schema-1/mpi" trace
	ln -s trace before
	ln -s trace after
	{
		sed -n '/^\.EX/,/^\.EE/ { s/\\(aq/'\''/g; p }' "$SOURCE"/man/*.1.in
		for command in $(sub_commands); do "$EFA_TRACE" "$command" --help | sed -n '/^Example/,$ s/^  //p'; done
	} | grep -E '^efa-trace [a-z]+ (~/)?(trace|before) ' | grep -v -e ' top ' -e ' --id ' >examples
	while read -r command; do
		HOME=$PWD PATH=$BUILD:$PATH bash -o pipefail -c "$command" >/dev/null || fail "failed: $command"
		count=$((count + 1))
	done <examples
	((count > 20))
}

@test "completion offers each command, its options, and the values that those take" {
	local command option choices
	same "$(completions 'efa-trace ')" "$(sub_commands | sorted)"
	same "$(completions 'efa-trace help re')" "record report"
	same "$(completions 'efa-trace-mpi ')" "doctor info latency messages report"
	for command in $(sub_commands); do
		same "$(completions "efa-trace $command -")" "$(options_of "$command" | sorted)"
		while read -r option choices; do
			same "$(completions "efa-trace $command $option ")" "$(sorted <<<"$choices")"
		done < <(choices_of "$command")
	done
	same "$(completions 'efa-trace record --level=p')" packets
}

@test "completion offers directories for a trace, files for -o, and nothing for a number" {
	mkdir trace
	touch trace.html
	same "$(completions 'efa-trace doctor ')" trace
	same "$(completions 'efa-trace diff trace t')" trace
	same "$(completions 'efa-trace record -o ')" trace
	same "$(completions 'efa-trace view trace -o t')" "trace trace.html"
	same "$(completions 'efa-trace report --limit ')" ""
	same "$(completions 'efa-trace nonsense ')" ""
}

@test "after the options of record, the traced command is completed" {
	same "$(completions 'efa-trace record --soft -- fi_pingp')" fi_pingpong
	same "$(completions 'efa-trace record -o trace --flight fi_pingp')" fi_pingpong
	same "$(completions 'efa-trace record --event=efa:post_send -- efa-trace report --b')" "--begin --binaries --by"
}
