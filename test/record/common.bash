# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What the tests of `efa-trace record` share. Each ends by checking that nothing still runs.
# shellcheck disable=SC2034,SC2119 # The bats files use the variables.

load "$SOURCE/test/lib"
load "$SOURCE/test/session"
load "$SOURCE/test/jobs"

setup() {
	prepare_recording
}

prepare_recording() {
	prepare_jobs
	# No daemon of the user's is there. Every process that the test starts inherits the mark.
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

# wrap_commands_in COMMAND...: the rest of the test runs its programs through this one.
wrap_commands_in() {
	LIMITED+=("$@")
}

needs_root() {
	unshare --mount true 2>/dev/null || skip "this needs root, and namespaces"
}

# record ARGUMENT...: leaves its stderr in the file `stderr.txt`.
record() {
	"${LIMITED[@]}" "${RECORD[@]}" "$@" 2>stderr.txt 3>&-
}

# in_background COMMAND...: as a terminal's job, in a group of its own. Sets JOB, and PID to the
# command's own. Output goes to the files `out` and `stderr.txt`.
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

# start_client [OPTION]... SCENARIO: returns once both of its processes are under way. Sets PIDS.
start_client() {
	in_background "${RECORD[@]}" -o trace "${@:1:$#-1}" -- "$CLIENT" "${!#}" "$CALL_LOG"
	await_client
}

await_client() {
	eventually has_lines 2 'under way'
	mapfile -t PIDS < <(sort out | sed -n 's/.*under way as //p')
}

# finish STATUS: waits for the job in the background.
finish() {
	local status=0
	wait "$JOB" || status=$?
	same "$status" "$1" || fail "its stderr: $(<stderr.txt)"
}

# The job in the background has failed by itself, and not at the test's time limit.
finish_with_failure() {
	local status=0
	wait "$JOB" || status=$?
	((status && status != 124)) || fail "the status is $status"
}

release_client() {
	touch "$CALL_LOG.go"
	finish 0
}

# printed_one_line PART...: efa-trace printed one line, which has each part.
printed_one_line() {
	local part
	same "$(grep -c '^efa-trace: ' stderr.txt)" 1 || fail "its stderr: $(<stderr.txt)" || return
	for part; do
		contains "$(grep '^efa-trace: ' stderr.txt)" "$part" || return
	done
}

# count_trace DIRECTORY: for one too large to print. Sets COUNTED to babeltrace2's number of events,
# and GAPS to that of the places where events or packets were lost.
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
