# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Every process gets SIGKILL at once, as from the OOM killer. The flight recorder is still in /dev/shm.
# shellcheck disable=SC2016,SC2119 # Scripts for other shells; marked_pids() takes a name or none.

load common

# Stops all processes before it kills them, so that none can react to the death of another.
kill_everything() {
	local all socket
	DAEMON_HOME=$(tr '\0' '\n' <"/proc/$(marked_pids client | head -n 1; marked_pids load)/environ" | sed -n 's/^LTTNG_HOME=//p')
	socket=$(tr '\0' '\n' <"/proc/$(marked_pids client | head -n 1; marked_pids load)/environ" | sed -n 's/^EFA_TP_RECORDER=//p')
	mapfile -t all < <(marked_pids)
	kill -STOP "${all[@]}"
	kill -KILL "${all[@]}"
	eventually nothing_runs
	# A dying process loses its environment before its sockets and locks.
	eventually eval "! grep -q @$socket /proc/net/unix"
	finish_with_failure
}

efa_trace() {
	"${LIMITED[@]}" "$EFA_TRACE" "$@" 3>&-
}

# is_recovered TRACE: checks that the daemon's files are gone, and that TRACE has the ten round
# trips of the `hang` scenario.
is_recovered() {
	[[ ! -e $DAEMON_HOME ]]
	read_trace "$1"
	same "$(count op_send) $(count setup_endpoint)" "20 2"
}

@test "a reading command says how to save the flight recorder, and snapshot saves it" {
	start_client --flight hang
	kill_everything
	run -1 efa_trace doctor trace
	contains "$output" "efa-trace snapshot trace"
	contains "$output" "$HOSTNAME"

	mv trace "moved away"
	same "$(efa_trace snapshot "moved away")" "moved away/snapshot-1"
	is_recovered "moved away"
	contains "$(efa_trace report "moved away")" "what came before the flight recorder's memory"
	run -1 efa_trace snapshot "moved away"
	same "$output" "$(head -n 1 <<<"$output")"
}

@test "the user's next job on the node saves the flight recorder, and frees its memory" {
	start_client --flight hang
	kill_everything
	record -o next -- true
	is_recovered trace/snapshot-1
}

@test "a flight recorder whose trace directory is gone is only removed" {
	start_client --flight hang
	kill_everything
	rm -r trace
	record -o next -- true
	[[ ! -e $DAEMON_HOME && ! -e trace ]]
}

@test "a ring buffer that has wrapped many times is read from its oldest packet" {
	touch going
	in_background "${RECORD[@]}" -o trace --flight --buffer 1M -- "$BUILD/test/bin/load" 1 going
	eventually has_lines 4 messages
	kill_everything
	efa_trace snapshot trace
	LOSSY=1 read_trace trace
	(($(count op_send) > 1000))
	# The last send is of the round that was under way, or of the one just finished.
	round=$(($(events op_send tag | tail -n 1) >> 32))
	((round == $(grep -c messages out) || round + 1 == $(grep -c messages out)))
}

@test "a full trace that was past its limit gets its last events too" {
	in_background "${RECORD[@]}" -o trace --max-size 4M -- sh -c '"$0" 3 && exec "$@"' \
		"$BUILD/test/bin/load" "$CLIENT" hang "$CALL_LOG"
	await_client
	kill_everything
	contains "$(efa_trace info trace 2>&1)" "efa-trace snapshot trace"
	efa_trace snapshot trace
	read_trace trace/snapshot-1
	same "$(count op_send "vpid=${PIDS[0]}|${PIDS[1]}")" 20
}

@test "a full trace leaves no buffers behind" {
	start_client hang
	eventually eval 'babeltrace2 trace 2>/dev/null | grep -q efa:record_options'
	kill_everything
	contains "$(efa_trace doctor trace 2>&1)" "whose recorder was killed"
	(($(du -sk "$DAEMON_HOME" | cut -f1) < 1024))
	record -o next -- true
	[[ ! -e $DAEMON_HOME ]]
}

@test "a flight recorder whose daemon alone is killed is saved when the job fails" {
	start_client --flight hang
	kill -KILL "$(marked_pids lttng-sessiond | head -n 1)"
	kill -KILL "${PIDS[@]}"
	finish_with_failure
	printed_one_line "saved 1 snapshot"
	read_trace trace/snapshot-1
	same "$(count op_send)" 20
}
