# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A process dies inside an event, which stalls the ring buffer of the CPU that it shares with the
# others. Their later events must still be recorded.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

setup() {
	prepare_recording
	cc -I "$SOURCE/test" -o die_in_event "$BATS_TEST_DIRNAME/die_in_event.c" -llttng-ust -ldl
	CPU=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
	RECORD+=(-o trace --event 'die_in_event:*')
}

@test "processes that start after the death lose nothing" {
	record -- taskset -c "$CPU" sh -c 'for _ in 1 2 3; do ./die_in_event; "$@" || exit; done' \
		sh "$CLIENT" messages "$CALL_LOG" >/dev/null
	LOSSY=1 read_trace trace
	trace_matches_call_log
	same "$(events die_in_event:bytes text | count_equal_lines)" "3 the last before the end."
	same "$(count record_exit orderly=1)" 6
}

sends() {
	grep -c ' send ' "$CALL_LOG"
}

has_sent() {
	(($(sends) >= $1))
}

@test "processes that are running lose at most a moment's events, and the trace has the loss" {
	in_background "${RECORD[@]}" -- taskset -c "$CPU" sh -c \
		'"$@" & until [ -e kill ]; do sleep 0.05; done; ./die_in_event; echo killed; wait $!' sh "$CLIENT" steady "$CALL_LOG"
	await_client
	touch kill
	eventually has_lines 1 killed
	at_death=$(sends)
	sleep 2
	later=$(sends)
	eventually has_sent $((later + 100))
	release_client

	LOSSY=1 read_trace trace
	lost=$(($(sends) - $(count op_send)))
	((lost >= 0 && lost < later - at_death + 100))
	((!lost)) || contains "$(<"$EVENTS.warnings")" "discarded"
	((!lost)) || contains "$("$EFA_TRACE" info trace)" "packets of an unknown number"
	((!lost)) || printed_one_line "as a process died inside one"
	# No operation of the last 100 is missing.
	same "$(events 'op_.*' "vpid=${PIDS[0]}" seq | tail -n 100 | awk 'NR > 1 && $1 != last + 1; { last = $1 }')" ""
	same "$(events setup_closed last_op_seq "vpid=${PIDS[0]}" | sort -n | tail -n 1)" "$(events 'op_.*' "vpid=${PIDS[0]}" seq | tail -n 1)"
}

@test "a process that is stopped meanwhile blocks no other, and is recorded when it continues" {
	in_background "${RECORD[@]}" -- taskset -c "$CPU" sh -c \
		'"$0" steady "$1" & until [ -e kill ]; do sleep 0.05; done; ./die_in_event; "$0" rma other; echo over; wait $!' "$CLIENT" "$CALL_LOG"
	await_client
	kill -STOP "${PIDS[@]}"
	touch kill
	eventually has_lines 1 over
	# No new session has been started, since LTTng would then have waited for the stopped
	# processes.
	same "$(echo trace/*/session-*)" "trace/*/session-*"
	kill -CONT "${PIDS[@]}"
	sleep 1
	eventually has_sent $(($(sends) + 100))
	release_client
	LOSSY=1 read_trace trace
	same "$(events setup_closed last_op_seq "vpid=${PIDS[0]}" | sort -n | tail -n 1)" "$(events 'op_.*' "vpid=${PIDS[0]}" seq | tail -n 1)"
}

@test "the dying process's earlier events are kept when it is the job's last process" {
	run -137 record -- taskset -c "$CPU" sh -c '"$@" && exec ./die_in_event' sh "$CLIENT" messages "$CALL_LOG"
	LOSSY=1 read_trace trace
	trace_matches_call_log
	same "$(events die_in_event:bytes text)" "the last before the end."
}

@test "a flight recorder saves what came before, and goes on" {
	in_background "${RECORD[@]}" --flight -- taskset -c "$CPU" sh -c \
		'"$0" messages before && ./die_in_event; "$0" rma after; echo over; until [ -e "$1.go" ]; do sleep 0.05; done' \
		"$CLIENT" "$CALL_LOG"
	eventually has_lines 1 over
	last=$("${LIMITED[@]}" "$EFA_TRACE" snapshot trace)
	release_client
	LOSSY=1 read_trace "$last"
	same "$(count op_write)" "$(grep -c ' write ' after)"
	LOSSY=1 read_trace trace/snapshot-1
	same "$(events die_in_event:bytes text)" "the last before the end."
	(($(count 'op_send(_inject)?') >= $(grep -c ' send ' before)))
}
