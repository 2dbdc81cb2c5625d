# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What a plain `efa-trace record` records and prints.
# Runs on each libfabric.

load common

@test "the trace holds just what the job did, and one line says where" {
	client soft messages >untraced
	rm "$CALL_LOG"
	record -- "$CLIENT" messages "$CALL_LOG" >traced
	diff <(sort untraced) <(sort traced)
	same "$(sed -E 's/[0-9]+ KiB/SIZE/' stderr.txt)" \
		"efa-trace: recorded SIZE from 2 processes (software device) in efa-trace.out; next: efa-trace doctor efa-trace.out"
	same "$(ls efa-trace.out)" "$(hostname)"
	read_trace efa-trace.out
	trace_matches_call_log
	trace_is_sound
	same "$(events '.*' vpid vtid | grep -c '^[1-9][0-9]* [1-9][0-9]*$')" "$(wc -l <"$EVENTS")"
	same "$(count 'post_.*|handle_.*|.*_msg_context')" 0
	same "$(events record_exit pid orderly | sort)" "$(events setup_process pid | sort -u | sed 's/$/ 1/')"
	same "$(events record_status code signal)" "0 0"
	same "$(events record_options command level flight force_verbs software)" "client packets 0 0 1"
}

@test "around mpirun, and once for each rank, the ranks share one trace" {
	mpicc -O1 -o traffic "$SOURCE/test/trace/traffic.c"
	record -o around -- "${MPIRUN[@]}" -n 4 ./traffic 4096 >around.out
	printed_one_line "from 4 processes"
	"${LIMITED[@]}" "${MPIRUN[@]}" -n 4 "${RECORD[@]}" -o each -- ./traffic 4096 >each.out 2>stderr.txt 3>&-
	printed_one_line "from 4 processes"
	for directory in around each; do
		same "$(find "$directory" -name metadata | wc -l)" 1
		read_trace "$directory"
		same "$(events setup_process rank | sort -u | paste -sd,)" 0,1,2,3
		same "$(count 'op_send.*' 'tag=0x.*7A...')" "$(grep -c '^sent' "$directory.out")"
		trace_is_sound
	done
	same "$(events record_status rank code | sort | paste -sd,)" "0 0,1 0,2 0,3 0"
}

@test "a million messages at full rate lose nothing" {
	record -o trace -- "${PINGPONG[@]}" 500000
	printed_one_line "from 2 processes"
	[[ $(<stderr.txt) != *lost* ]]
	count_trace trace
	same "$GAPS" 0
	# Each message has a send, a receive, the receive's completion, and three packet events.
	((COUNTED >= 6000000))
	rm -r trace
}

@test "hardware counters are sampled from before the first packet until the end" {
	EFA_SOFT_FAULTS=loss=20% record -o lossy -- "$CLIENT" messages "$CALL_LOG"
	read_trace lossy
	same "$(events record_counter sysfs gid | sort -u)" "$(events setup_card sysfs gid | sort -u)"
	same "$(events record_counter first | sort -u)" 0
	same "$(events record_counter name=retrans_pkts 'value=[1-9][0-9]*' gid | sort -u | wc -l)" 2
	# The software device has no such counter, and unknown is not 0.
	same "$(count record_counter name=impaired_remote_conn_events)" 0

	PEER_FAULTS=silent_after=4 EFA_SOFT_FAULTS=timeout=50ms record -o silent -- "$CLIENT" silenced "$CALL_LOG"
	read_trace silent
	same "$(events record_counter name=retrans_timeout_events 'value=[1-9][0-9]*' gid | sort -u | wc -l)" 1

	EFA_SOFT_CARDS=3 record -o clean -- "$CLIENT" messages "$CALL_LOG"
	read_trace clean
	same "$(events record_cards cards | sort -u)" 3
	same "$(events record_counter name value | grep -v tx_pkts | sort -u | paste -sd,)" \
		"retrans_pkts 0,retrans_timeout_events 0,rx_drops 0,unresponsive_remote_events 0"
	(($(events record_counter name=tx_pkts value | sort -n | tail -n 1) > 0))
}

@test "a job that chose another provider is recorded, with a warning" {
	record -o trace -- "$CLIENT" -p 'tcp;ofi_rxm' messages "$CALL_LOG"
	printed_one_line "chose the provider tcp;ofi_rxm, not efa"
	read_trace trace
	trace_matches_call_log
}

@test "forked children are recorded under their own pids" {
	record -o trace -- "$CLIENT" fork "$CALL_LOG"
	read_trace trace
	trace_matches_call_log
	(($(events setup_process pid | sort -u | wc -l) > 2))
	same "$(events setup_process vpid | sort -u)" "$(events setup_process pid | sort -u)"
}
