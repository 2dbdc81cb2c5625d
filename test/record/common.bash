# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for the tests of `efa-trace record`. Each test ends by checking that no process is left.
# shellcheck disable=SC2034,SC2119 # The bats files use the variables.

load "$SOURCE/test/lib"
load "$SOURCE/test/session"
load "$SOURCE/test/jobs"

setup() {
	prepare_recording
}

prepare_recording() {
	prepare_jobs
	# LTTNG_HOME keeps the test away from the user's daemon. Every process that the test starts
	# inherits MARK in its environment.
	export LTTNG_HOME=$BATS_TEST_TMPDIR LSAN_OPTIONS=detect_leaks=0
	MARK=STARTED_BY_TEST=$BATS_TEST_TMPDIR
	EFA_TRACE=$BUILD/efa-trace CLIENT=$BUILD/test/bin/client
	RUNTIME=$(sanitizer_runtime)
	LIMITED=(timeout -k 5 "${JOB_SECONDS:-100}" env "$MARK" ${RUNTIME:+"LD_PRELOAD=$RUNTIME"})
	RECORD=("$EFA_TRACE" record --soft)
}

teardown() {
	check_no_process_left
}

# wrap_commands_in COMMAND...: makes the rest of the test start its programs through COMMAND.
wrap_commands_in() {
	LIMITED+=("$@")
}

needs_root() {
	unshare --mount true 2>/dev/null || skip "this needs root, and namespaces"
}

# record ARGUMENT...: runs `efa-trace record`, with its stderr in the file `stderr.txt`.
record() {
	"${LIMITED[@]}" "${RECORD[@]}" "$@" 2>stderr.txt 3>&-
}

# in_background COMMAND...: starts COMMAND in its own process group, like a job of a terminal. Sets
# JOB to the pid to wait for, and PID to the command's own pid. Output goes to the files `out` and
# `stderr.txt`.
in_background() {
	rm -f pid "$CALL_LOG" "$CALL_LOG.go"
	: >out
	# shellcheck disable=SC2016
	"${LIMITED[@]}" env --default-signal setsid --wait sh -c 'echo $$ >pid; exec "$@"' sh "$@" \
		>>out 2>stderr.txt 3>&- &
	JOB=$!
	eventually test -s pid
	PID=$(<pid)
}

has_lines() {
	(($(grep -c -- "$2" "${3:-out}") >= $1))
}

# start_client [OPTION]... SCENARIO: records the client in the background, and returns once both of
# its processes are under way. Sets PIDS.
start_client() {
	in_background "${RECORD[@]}" -o trace "${@:1:$#-1}" -- "$CLIENT" "${!#}" "$CALL_LOG"
	await_client
}

await_client() {
	eventually has_lines 2 'under way'
	mapfile -t PIDS < <(sort out | sed -n 's/.*under way as //p')
}

# finish STATUS: waits for the background job, and checks its exit status.
finish() {
	local status=0
	wait "$JOB" || status=$?
	same "$status" "$1" || fail "its stderr: $(<stderr.txt)"
}

# Waits for the background job, and checks that it failed for a reason other than the test's
# timeout.
finish_with_failure() {
	local status=0
	wait "$JOB" || status=$?
	((status && status != 124)) || fail "the status is $status"
}

release_client() {
	touch "$CALL_LOG.go"
	finish 0
}

# printed_one_line PART...: checks that efa-trace printed exactly one line on stderr, and that the
# line contains each PART.
printed_one_line() {
	local part
	same "$(grep -c '^efa-trace: ' stderr.txt)" 1 || fail "its stderr: $(<stderr.txt)" || return
	for part; do
		contains "$(grep '^efa-trace: ' stderr.txt)" "$part" || return
	done
}

# count_trace DIRECTORY: for a trace that is too large to print. Sets COUNTED to babeltrace2's
# number of events, and GAPS to the number of places where events or packets were lost.
count_trace() {
	babeltrace2 "$1" --component sink.utils.counter --params step=+0 >counts
	COUNTED=$(awk '/ Event message/ { print $1 }' counts)
	GAPS=$(awk '/ Discarded / { gaps += $1 } END { print gaps }' counts)
}

# on_disk SIZE SCRIPT ARGUMENT...: runs the script with a small file system at `disk`, and
# copies what it leaves there to `copy`.
on_disk() {
	needs_root
	mkdir disk
	"${LIMITED[@]}" unshare --mount sh -ec "mount -t tmpfs -o size=$1 none disk; $2; cp -r disk copy" \
		sh "${@:3}" >out 2>stderr.txt 3>&-
}

# Both ends of fi_pingpong, as one command.
# shellcheck disable=SC2016
PINGPONG=(bash -c 'source "$SOURCE/scripts/lib/port.bash"; port=$(free_port)
	fi_pingpong -p efa -e rdm -S 64 -I "$1" -B "$port" >/dev/null & wait_for_port "$port" $!
	fi_pingpong -p efa -e rdm -S 64 -I "$1" -P "$port" 127.0.0.1 && wait $!' pingpong)
