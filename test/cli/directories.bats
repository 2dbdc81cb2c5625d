# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# efa-trace finds its libraries from wherever it is, or says what is wrong.
# shellcheck disable=SC2016,SC2154 # The inner shell expands its own variables; bats sets stderr.

load ../lib
load cli

# copy_to DIRECTORY: from here on, the test runs a copy of the build.
copy_to() {
	mkdir "$1"
	(cd "$BUILD" && cp -a --parents efa-trace soft/.libs/*.so prov/efa/.libs/*.so* "$HERE/$1")
	EFA_TRACE=$HERE/$1/efa-trace
}

# uses_copy DIRECTORY: checks that the last command loaded both libraries from DIRECTORY.
uses_copy() {
	contains "$output" "calling init: $HERE/$1/soft/.libs/libefa_soft.so"
	contains "$output" "calling init: $HERE/$1/prov/efa/.libs/libefa_tp-fi.so"
	contains "$output" "provider: efa"
}

@test "run works from directories with spaces and quotes" {
	for directory in "two words" "it's" "a \"b\" 'c' \$d"; do
		copy_to "$directory"
		run -0 efa_trace run --soft -- env LD_DEBUG=files fi_info -p efa
		uses_copy "$directory"
	done
}

@test "env works, twice, from a directory with spaces and quotes" {
	copy_to "it's \"my\" tree"
	LD_LIBRARY_PATH=/mine run -0 with_sanitizer_runtime sh -ec '
		eval "$("$0" env --soft)"; "$0" env --soft >once
		eval "$(cat once)"; "$0" env --soft >twice
		LD_DEBUG=files fi_info -p efa' "$EFA_TRACE"
	uses_copy "it's \"my\" tree"
	contains "$(<once)" "LD_LIBRARY_PATH='/mine:"
	diff once twice
}

@test "a symbolic link to the command, on PATH, finds the libraries" {
	mkdir bin
	ln -s "$EFA_TRACE" bin/efa-trace
	same "$(EFA_TRACE=efa-trace PATH=$HERE/bin:$PATH variable_under LD_PRELOAD soft)" "$SOFT_DEVICE"
}

@test "a directory that no search path can name is refused" {
	copy_to a:b
	for command in "soft touch ran" "run touch ran" env; do
		# shellcheck disable=SC2086
		run -1 --separate-stderr "$EFA_TRACE" $command
		same "$output" ""
		contains "$stderr" "because of the ':': move efa-trace"
	done
	[[ ! -e ran ]]
}
