# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Recording as root and as an ordinary user, with and without an LTTng daemon of their own.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

# Makes the rest of the test run as an unprivileged user, on a copy of the build that this user can
# read.
as_user() {
	USER_HOME=$(mktemp -d /tmp/efa-user.XXXXXX)
	(cd "$BUILD" && cp -P --parents efa-trace test/bin/client src/record/daemon/efa-recorder \
		{prov/efa,soft,src/record/daemon}/.libs/*.so* "$USER_HOME")
	if ((EUID == 0)); then
		chown -R 65532:65532 "$USER_HOME"
		wrap_commands_in setpriv --reuid 65532 --regid 65532 --clear-groups
	fi
	export HOME=$USER_HOME LTTNG_HOME=$USER_HOME
	CLIENT=$USER_HOME/test/bin/client CALL_LOG=$USER_HOME/call_log
	RECORD=("$USER_HOME/efa-trace" record --soft)
	cd "$USER_HOME" || return
}

# Runs as root without CAP_SYS_ADMIN, as in an unprivileged container.
as_confined_root() {
	needs_root
	wrap_commands_in setpriv --bounding-set -sys_admin
}

teardown() {
	[[ ! -s daemon.pid ]] || kill "$(<daemon.pid)" || true
	check_no_process_left && rm -rf "${USER_HOME-}"
}

limited() {
	"${LIMITED[@]}" "$@" 3>&-
}

# Checks that two jobs get separate traces, when the second starts and ends while the first runs.
jobs_stay_apart() {
	start_client steady
	limited "${RECORD[@]}" -o other -- "$CLIENT" rma "$PWD/other.call_log" >/dev/null 2>other.stderr
	limited "${RECORD[0]}" run --soft -- "$CLIENT" atomics "$PWD/unrecorded.call_log" >/dev/null
	release_client
	printed_one_line "from 2 processes"
	read_trace trace
	same "$(events 'op_.*|setup_.*' vpid | sort -u)" "$(printf '%s\n' "${PIDS[@]}" | sort)"
	same "$(count op_send)" "$(grep -c ' send ' "$CALL_LOG")"
	read_trace other
	CALL_LOG=other.call_log trace_matches_call_log
}

# From LTTng 2.15, the status shows the memory in use, which grows when the first process registers.
user_sessions() {
	limited sh -c 'lttng list; lttng status' | grep -v 'Memory usage'
}

# Checks that the user's own session stays the current one, records the job, and is unchanged.
own_session_is_untouched() {
	limited lttng-sessiond --no-kernel --background --pidfile "$PWD/daemon.pid" >daemon.log 2>&1
	limited sh -ec 'lttng create mine --output "$PWD/mine"; lttng enable-event -u efa:op_write; lttng start' >/dev/null
	before=$(user_sessions)
	jobs_stay_apart
	same "$(user_sessions)" "$before"
	limited lttng destroy >/dev/null
	run ! grep efa-trace daemon.log
	read_trace mine
	same "$(count op_write)" "$(grep -c ' write ' other.call_log)"
}

@test "root: two jobs at once stay apart" {
	needs_root
	jobs_stay_apart
}

@test "root: the system's daemon and its sessions are untouched" {
	needs_root
	own_session_is_untouched
}

@test "root without namespaces: two jobs stay apart, and leave no daemon" {
	as_confined_root
	jobs_stay_apart
	run ! lttng --no-sessiond list
}

@test "root without namespaces: the user's daemon and sessions are untouched" {
	as_confined_root
	own_session_is_untouched
}

@test "a user: two jobs at once stay apart, and nothing is written in the home directory" {
	as_user
	jobs_stay_apart
	[[ ! -e .lttng && ! -e .lttngrc && ! -e lttng-traces ]]
}

@test "a user: their own daemon and sessions are untouched" {
	as_user
	own_session_is_untouched
}

@test "a user: a recorder that is killed leaves no session in their daemon" {
	as_user
	limited lttng-sessiond --no-kernel --daemonize --pidfile "$PWD/daemon.pid"
	start_client hang
	contains "$(limited lttng list)" efa-trace-
	kill -KILL "$(marked_pids efa-recorder)"
	release_client
	[[ $(limited lttng list) != *efa-trace-* ]]
	read_trace trace
	same "$(count op_send)" 20
}

@test "root's top shows a user's job, and a third user's does not" {
	needs_root
	root=("${LIMITED[@]}")
	as_user
	chmod 755 .
	start_client --level counters hang
	contains "$("${root[@]}" "${RECORD[0]}" top trace --interval 100ms)" "2 processes here"
	run -1 "${root[@]}" setpriv --reuid 65531 --regid 65531 --clear-groups "${RECORD[0]}" top trace
	contains "$output" "another user's"
	release_client
}

@test "a user: a snapshot, and a directory that is not theirs" {
	as_user
	start_client --flight hang
	limited "${RECORD[0]}" snapshot trace
	release_client
	read_trace trace/snapshot-1
	same "$(count record_pending)" 3
	record -o /usr/trace -- true
	printed_one_line "runs untraced: cannot write in /usr/trace: Permission denied"
}

is_running() {
	[[ -n $(marked_pids "$1") ]]
}

# Session daemons that start after this call get a consumer that waits for the file `go`.
hold_back_consumer() {
	local real
	real=$(find /usr/lib* -name lttng-consumerd -print -quit)
	printf '#!/bin/sh\nuntil [ -e %s/go ]; do sleep 0.05; done\nexec %s "$@"\n' "$PWD" "$real" >consumer
	chmod +x consumer
	export LTTNG_CONSUMERD64_BIN=$PWD/consumer
}

@test "a daemon that hangs as it starts is ended, and the next job is recorded" {
	as_confined_root
	hold_back_consumer
	in_background "${RECORD[@]}" -o trace -- echo ran
	eventually is_running consumer
	# Send the signal now, instead of waiting for the recorder's own alarm.
	kill -ALRM "$(marked_pids efa-recorder)"
	finish 0
	same "$(<out)" ran
	printed_one_line "runs untraced: lttng-sessiond hung"
	eventually nothing_runs
	touch go
	record -o trace --strict -- true
}

@test "a consumer that does not notice the death of its daemon is ended too" {
	hold_back_consumer
	in_background "${RECORD[@]}" -o trace -- true
	eventually is_running consumer
	# shellcheck disable=SC2046
	kill -KILL $(marked_pids lttng-sessiond)
	finish 0
	printed_one_line "runs untraced: lttng-sessiond has just ended"
	eventually nothing_runs
}

@test "a user: a recorder that is killed as it starts is replaced, and leaves no session" {
	as_user
	hold_back_consumer
	limited lttng-sessiond --no-kernel --daemonize --pidfile "$PWD/daemon.pid"
	in_background "${RECORD[@]}" -o trace -- "$CLIENT" messages "$CALL_LOG"
	eventually is_running consumer
	kill -KILL "$(marked_pids efa-recorder)"
	touch go
	finish 0
	printed_one_line "from 2 processes (software device) in trace; next"
	[[ $(limited lttng list) != *efa-trace-* ]]
	read_trace trace
	trace_matches_call_log
}

@test "a user: their daemon has lost its consumer, and they are told to restart it" {
	as_user
	limited lttng-sessiond --no-kernel --daemonize --pidfile "$PWD/daemon.pid"
	start_client hang
	kill -KILL "$(marked_pids lttng-consumerd)"
	release_client
	record -o other -- true
	printed_one_line "runs untraced: "
	# Sometimes the session daemon crashes on the request instead.
	grep -E "restart the lttng-sessiond that is running|lttng-sessiond has just ended" stderr.txt
}
