# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# From outside, the wrapper behaves as its command would.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

@test "stdin, stdout, stderr and other descriptors pass through, and none is added" {
	head -c 1000000 /dev/urandom >input
	record -- sh -c 'cat; echo oops >&2; echo more >&7' <input >output 7>seventh
	cmp input output
	same "$(head -n 1 stderr.txt) $(<seventh)" "oops more"
	same "$(record -- ls /proc/self/fd)" "$("${LIMITED[@]}" ls /proc/self/fd 3>&-)"
}

@test "closed descriptors stay closed" {
	"${LIMITED[@]}" "${RECORD[@]}" -o trace -- sh -c '[ ! -e /proc/self/fd/0 ] && [ ! -e /proc/self/fd/2 ]' \
		<&- 2>&- 3>&-
	read_trace trace
	same "$(events record_status code)" 0
}

@test "a reader sees the end of stdout when the command closes it" {
	mkfifo pipe
	in_background sh -c 'exec "$@" >pipe' sh "${RECORD[@]}" -- \
		sh -c 'exec >&-; until [ -e seen ]; do sleep 0.02; done'
	timeout 30 cat pipe
	touch seen
	finish 0
}

@test "the exit status passes through, and so does death by a signal" {
	run -0 record -- true
	run -42 record -- sh -c 'exit 42'
	run -127 record -o none -- no-such-program
	printed_one_line "cannot run no-such-program"
	[[ ! -e none ]]
	# Only a parent's waitpid() tells a signal from an exit status of 128 or more.
	run -0 "${LIMITED[@]}" perl -e 'system @ARGV; print $?' "${RECORD[@]}" -- sh -c 'kill -TERM $$'
	same "${lines[-1]}" 15
}

@test "ignored and blocked signals stay so" {
	wrap_commands_in env --ignore-signal=HUP --ignore-signal=CHLD --block-signal=USR1
	same "$(record -- grep '^Sig[BI]' /proc/self/status)" "$("${LIMITED[@]}" grep '^Sig[BI]' /proc/self/status)"
	run -3 record -- sh -c 'exit 3'
}

@test "a signal arrives once, whether it is sent to the wrapper or to its whole group" {
	in_background "${RECORD[@]}" -- "$BUILD/test/bin/signals"
	eventually has_lines 1 ready
	eventually test -n "$(marked_pids efa-sentinel)"
	local expected=(ready) signal target
	for signal in INT TERM HUP USR1 QUIT WINCH RTMIN; do
		for target in "$PID" "-$PID"; do
			kill "-$signal" -- "$target"
			expected+=("$(kill -l "$signal")")
			eventually has_lines "${#expected[@]}" ''
			# Pending signals of one kind merge. So send ALRM as a marker, which is
			# printed after this signal and any duplicate of it.
			kill -ALRM "$PID"
			expected+=(14)
			eventually has_lines "${#expected[@]}" ''
		done
	done
	kill -USR2 "$PID"
	finish 7
	same "$(paste -sd' ' out)" "${expected[*]}"
}

@test "at a terminal, the command reads the keyboard, and Ctrl-C reaches it once" {
	mkfifo keys
	printf 'exec %s\n' "${RECORD[*]@Q} -- sh -c 'read -r line; echo \"got \$line\"; exec \"\$0\"' ${BUILD@Q}/test/bin/signals" >session
	SHELL=/bin/bash "${LIMITED[@]}" env --default-signal script -qefc 'source session' /dev/null <>keys >out 2>stderr.txt 3>&- &
	# shellcheck disable=SC2034 # For finish().
	JOB=$!
	echo hello >keys
	eventually has_lines 1 ready
	printf '\003' >keys
	eventually has_lines 1 $'2\r$'
	kill -USR2 "$(marked_pids efa-trace)"
	finish 7
	contains "$(<out)" "got hello"
	same "$(tr -d '\r^C' <out | grep -cx 2)" 1
}

is_stopped() {
	grep -q '^State:.T' "/proc/$1/status"
}

@test "Ctrl-Z stops the wrapper only if it stops the command" {
	in_background "${RECORD[@]}" -- "$BUILD/test/bin/signals"
	eventually has_lines 1 ready
	kill -TSTP "$PID"
	eventually has_lines 1 "^$(kill -l TSTP)\$"
	kill -USR2 "$PID"
	finish 7

	in_background "${RECORD[@]}" -- sh -c 'trap "kill -STOP $$; exit 4" TSTP; echo ready; while :; do sleep 0.02; done'
	eventually has_lines 1 ready
	kill -TSTP "$PID"
	eventually is_stopped "$PID"
	kill -CONT "$PID"
	finish 4
}

# cannot_record CAUSE OPTION...
cannot_record() {
	rm -f "$CALL_LOG"
	record "${@:2}" -- sh -c '"$@" && exit 5' sh "$CLIENT" messages "$CALL_LOG" >out && return 1
	same "$?" 5
	printed_one_line "cannot record, so sh runs untraced: " "$1"
	[[ -s out ]]
	run -1 record --strict "${@:2}" -- touch ran
	printed_one_line "cannot record, so touch does not run: " "$1"
	[[ ! -e ran ]]
}

@test "if recording cannot start, the job runs with one warning; with --strict it does not" {
	touch file
	cannot_record "cannot write in file/trace: Not a directory" -o file/trace
	cannot_record "does not accept --filter 'len >>> )'" --filter 'len >>> )'
	LTTNG_SESSIOND_PATH=/nowhere cannot_record "install lttng-tools"
	printf '#!/bin/sh\necho "Error: out of cheese" >&2\nexit 1\n' >sessiond
	chmod +x sessiond
	LTTNG_SESSIOND_PATH=$PWD/sessiond cannot_record "did not start: Error: out of cheese"
}

@test "many ranks give only one warning in all" {
	touch file
	for options in "-o file/trace" "--filter )"; do
		# shellcheck disable=SC2086
		"${LIMITED[@]}" "${MPIRUN[@]}" -n 8 "${RECORD[@]}" $options -- echo ran >out 2>stderr.txt 3>&-
		same "$(count_equal_lines <out)" "8 ran"
		printed_one_line "runs untraced"
	done
}

@test "a small /dev/shm gives small buffers, and one with no room a warning" {
	needs_root
	in_shm_of() {
		"${LIMITED[@]}" unshare --mount sh -c 'mount -t tmpfs -o "size=$1" none /dev/shm && shift && exec "$@"' \
			sh "$1" "${RECORD[@]}" "${@:2}" 2>stderr.txt 3>&-
	}
	in_shm_of 64M -o trace -- "$CLIENT" messages "$CALL_LOG"
	read_trace trace
	trace_matches_call_log
	(($(events record_options buffer) * $(events record_options cpus) <= 16 << 20))
	same "$(in_shm_of 32K -- echo ran)" ran
	printed_one_line "runs untraced: /dev/shm has 32 KiB free" --shm-size
}
