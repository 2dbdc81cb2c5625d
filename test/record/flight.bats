# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The flight recorder: when a snapshot is saved, and that a snapshot is self-contained.
# Runs on each libfabric.
# shellcheck disable=SC2016,SC2154 # Scripts for other shells; bats sets stderr.

load common

snapshot() {
	"${LIMITED[@]}" "$EFA_TRACE" snapshot "$@" 3>&-
}

snapshots() {
	find trace -maxdepth 1 -name 'snapshot-*' | wc -l
}

# is_self_contained SNAPSHOT REASON: checks that the snapshot has the three pending receives of the
# `hang` scenario, and all the setup that they refer to.
is_self_contained() {
	read_trace "$1"
	same "$(events record_pending pid kind len tag | sort)" "$(
		for i in 0 1 2; do echo "${PIDS[0]} recv 10$i 0xABC000000000000$i"; done)"
	same "$(events record_pending ep | sort -u)" "$(events setup_endpoint "vpid=${PIDS[0]}" ep | sort -u)"
	same "$(events record_snapshot reason pending)" "$2 3"
	for event in setup_{process,domain,queue,endpoint,address,card,qp,handle}; do
		same "$(events "$event" vpid | sort -u)" "$(printf '%s\n' "${PIDS[@]}" | sort)"
	done
	same "$(events setup_region len=4194304 vpid | sort -u | wc -l)" 2
	same "$(events record_options flight | sort -u)" 1
	(($(count record_clock moment=start) && $(count record_counter)))
}

@test "a snapshot on request has pending operations whose start was overwritten long ago" {
	ROUNDS=5000 start_client --flight --buffer 64K hang
	same "$(ls trace)" ""
	same "$(snapshot trace)" trace/snapshot-1
	is_self_contained trace/snapshot-1 request
	same "$(count op_recv 'tag=0xABC.*')" 0
	(($(count op_send) > 0 && $(count op_send) < 10000))
	(($(events record_pending time | sort -n | tail -n 1) < $(events op_send at | head -n 1)))
	same "$(events record_snapshot incomplete) $(count setup_endpoint)" "0 2"

	same "$(snapshot trace/)" trace/snapshot-2
	is_self_contained trace/snapshot-2 request
	release_client
	printed_one_line "saved 2 snapshots from 2 processes (software device) in trace, the last on request" \
		"next: efa-trace doctor trace/snapshot-2"
	babeltrace2 trace >/dev/null
}

@test "setup events that later registrations have overwritten are repeated" {
	REGIONS=30000 start_client --flight --max-size 4M hang
	snapshot trace
	is_self_contained trace/snapshot-1 request
	same "$(events record_snapshot incomplete)" 0
	(($(du -sk trace | cut -f1) <= 4096))

	# Dead processes cannot repeat their setup. Their endpoints survive, because those events
	# are not in the ring buffer of the registrations.
	kill -KILL "${PIDS[0]}"
	finish 137
	printed_one_line "some setup of dead or stopped processes may be missing"
	read_trace trace/snapshot-2
	(($(events record_snapshot incomplete) >= 1))
	same "$(events setup_endpoint vpid | sort -u | wc -l)" 2
}

@test "a snapshot has more pending operations than any ring buffer holds" {
	FI_EFA_RX_SIZE=32768 RECEIVES=20000 start_client --flight --max-size 4M hang
	snapshot trace
	read_trace trace
	same "$(events record_pending len | sort -n)" "$(seq 100 20099)"
	kill -KILL "${PIDS[0]}"
	finish 137
}

@test "a snapshot can be taken of a stopped job" {
	start_client --flight hang
	kill -STOP "${PIDS[@]}"
	snapshot trace
	kill -CONT "${PIDS[@]}"
	is_self_contained trace/snapshot-1 request
	same "$(events record_pending op context | sort)" "$(events op_recv 'tag=0xABC.*' op context | sort)"
	release_client
}

@test "a snapshot is saved at the first error completion" {
	PEER_FAULTS=silent_after=4 EFA_SOFT_FAULTS=timeout=50ms record -o trace --flight -- \
		sh -c '"$@"; exit 1' sh "$CLIENT" silenced "$CALL_LOG" || same "$?" 1
	printed_one_line "saved 2 snapshots " "one at the first error completion" "next: efa-trace doctor trace/snapshot-1"
	read_trace trace/snapshot-1
	same "$(events record_snapshot reason) $(events op_error kind)" "error send"
	same "$(events packet_error vendor=13 vendor | sort -u)" 13
}

@test "a job that ends normally saves no snapshot, even if it cancels its receives" {
	start_client --flight hang
	release_client
	printed_one_line "saved no snapshot in trace: nothing called for one"
	same "$(grep -c ' error ' "$CALL_LOG") $(snapshots)" "3 0"
}

has_saved() {
	compgen -G "trace/.efa-trace/*/saved.$1.*" >/dev/null
}

@test "one snapshot is saved on a stall" {
	start_client --flight --stall 1 hang
	eventually has_saved 1
	is_self_contained trace/snapshot-1 stall
	(($(events record_snapshot time) - $(events op_end "vpid=${PIDS[0]}" at | tail -n 1) >= 1000000000))
	sleep 2
	release_client
	printed_one_line "saved 1 snapshot " "on a stall"
}

@test "a job that makes progress, or has nothing pending, has not stalled" {
	start_client --flight --stall 2 steady
	sleep 3
	release_client
	same "$(snapshots)" 0
	rm -r trace
	RECEIVES=0 start_client --flight --stall 0.5 hang
	sleep 1.5
	release_client
	same "$(snapshots)" 0
	rm -r trace
	COUNTING=1 start_client --flight --stall 1 hang
	sleep 2
	release_client
	same "$(snapshots)" 0
}

@test "a snapshot is saved when the job is killed, with the killed process's pending operations" {
	start_client --flight hang
	kill -KILL "${PIDS[0]}"
	finish 137
	printed_one_line "saved 1 snapshot " "when a process was killed or crashed"
	is_self_contained trace/snapshot-1 crash
}

@test "a snapshot is saved when a process crashes under a command that carries on" {
	in_background "${RECORD[@]}" -o trace --flight -- sh -c 'ulimit -c 0; "$@"; true' sh "$CLIENT" hang "$CALL_LOG"
	await_client
	kill -KILL "${PIDS[0]}"
	finish 0
	is_self_contained trace/snapshot-1 crash
	same "$(events record_exit orderly | sort -u)" 0
}

@test "a snapshot is saved when the job is told to end, when it fails, and when its wrapper is killed" {
	start_client --flight hang
	kill -TERM "$PID"
	finish_with_failure
	printed_one_line "saved 1 snapshot " "when the job was told to end"
	is_self_contained trace/snapshot-1 signal

	run -3 record -o failed --flight -- sh -c '"$@"; exit 3' sh "$CLIENT" messages "$CALL_LOG"
	printed_one_line "saved 1 snapshot " "when the job failed"

	rm -r trace
	start_client --flight hang
	kill -KILL "$PID"
	eventually has_saved 1
	is_self_contained trace/snapshot-1 crash
	touch "$CALL_LOG.go"
}

@test "a snapshot is saved when SIGINT goes to every process, LTTng's daemon included" {
	start_client --flight hang
	# shellcheck disable=SC2046
	kill -INT $(marked_pids lttng-sessiond; marked_pids lttng-consumerd; marked_pids efa-recorder; marked_pids efa-warden) "$PID"
	finish_with_failure
	is_self_contained trace/snapshot-1 signal
}

@test "when the node's recorder is killed, its supervisor saves the ring buffers" {
	start_client --flight hang
	kill -KILL "$(marked_pids efa-recorder)"
	release_client
	printed_one_line "saved 1 snapshot " "whose recorder was killed"
	read_trace trace/snapshot-1
	same "$(count op_send) $(count setup_endpoint)" "20 2"
}

@test "if the recorder is killed during a snapshot, its supervisor removes that one and saves another" {
	start_client --flight hang
	consumer=$(marked_pids lttng-consumerd)
	kill -STOP "$consumer"
	"${LIMITED[@]}" "$EFA_TRACE" snapshot trace 2>refused 3>&- &
	asker=$!
	eventually test -d "trace/snapshot-1/$HOSTNAME"
	kill -KILL "$(marked_pids efa-recorder)"
	kill -CONT "$consumer"
	wait "$asker" && return 1
	contains "$(<refused)" "its recorder was killed"
	release_client
	same "$(find trace/snapshot-1 -type f)" ""
	read_trace trace/snapshot-2
	same "$(count op_send)" 20
}

@test "a forked child does not disturb its parent's table of pending operations" {
	FORK=1 start_client --flight hang
	snapshot trace
	release_client
	read_trace trace/snapshot-1
	same "$(events record_pending pid len | sort | paste -sd,)" "${PIDS[0]} 100,${PIDS[0]} 101,${PIDS[0]} 102"
}

@test "snapshot follows a job to DIR.2, and says why when there is none to save" {
	run -1 --separate-stderr snapshot trace
	contains "$stderr" "cannot read trace: No such file"
	start_client hang
	run -1 --separate-stderr snapshot trace
	contains "$stderr" "runs without --flight"
	release_client
	run -1 --separate-stderr snapshot trace
	contains "$stderr" "no job is recording in trace"
	start_client --flight hang
	same "$(snapshot trace)" trace.2/snapshot-1
	release_client
}
