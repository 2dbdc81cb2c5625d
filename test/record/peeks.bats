# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Peeks that find nothing are summarised. The numbers come from test/client/peeks.c.
# Runs on each libfabric.

load ../doctor/common

setup_file() {
	build_mpi_scenario
}

PEEK='flags=0x.*[4C].'

sum() {
	awk '{ sum += $1 } END { print sum + 0 }'
}

@test "each pattern has the events of its first peek, and one count of the rest" {
	local providers=(efa tcp)
	# The shm provider of 1.17 never answers a peek, traced or not.
	[[ $(libfabric_version) == 1.17 ]] || providers+=(shm)
	for provider in "${providers[@]}"; do
		rm -rf trace "$CALL_LOG"
		record --strict -o trace -- "$CLIENT" -p "$provider" peeks "$CALL_LOG"
		read_trace trace
		same "$(grep -c ' error .* 42 ' "$CALL_LOG")" 5500
		same "$(($(count op_error status=42) + $(events wait_peek ongoing=0 calls | sum)))" 5500
		same "$(events wait_peek ongoing=0 'tag=0x[1237]' tag flags calls | paste -sd,)" \
			"0x1 0x41 999,0x2 0x41 999,0x3 0x41 999,0x7 0xC1 99"
		same "$(events wait_peek ongoing=0 'tag=0x2.' calls | paste -sd,)" 499,499,499,499
		# The threads' 4 patterns leave rows for 12 of the 40 tags. The other 28 tags share
		# one row.
		same "$(events wait_peek ongoing=0 'tag=0x1..' calls | sum)" $((12 * 9))
		same "$(events wait_peek ongoing=0 ignore=0xFFFFFFFFFFFFFFFF peer calls)" "-1 $((28 * 10 - 1))"
		same "$(count op_error) $(count op_recv "$PEEK")" "21 22"
		trace_is_sound
	done
}

@test "the peek that at last finds a message has its events, and its claim gets the first message" {
	for level in packets ops; do
		rm -rf trace
		record --strict --level "$level" -o trace -- "$CLIENT" peeks "$CALL_LOG"
		read_trace trace
		# Calls 1 to 3,101 came before. The peek is 3,102, the plain receive 3,103 and the claim 3,104.
		same "$(events op_end 'op=310[234]' op | sort | paste -sd,)" 3102,3103,3104
		same "$(efa_trace query trace --format csv 'SELECT tag, dst_op FROM messages ORDER BY src_op' | sed 1d | paste -sd' ')" \
			"7,3104 7,3103 8,3001"
	done
}

@test "counters count every peek, and none is pending once its endpoint has closed" {
	record --strict --level counters -o trace -- "$CLIENT" peeks "$CALL_LOG"
	read_trace trace
	same "$(events count_error status=42 count | tail -n 1)" 5500
	same "$(events count_endpoint state=closed posted pending | sort | paste -sd,)" "0 0,5504 0"
}

@test "a session without efa:wait_peek has the events of every peek" {
	record --strict --level counters --event 'efa:op_*' -o trace -- "$CLIENT" peeks "$CALL_LOG"
	read_trace trace
	same "$(count op_error status=42) $(count op_recv "$PEEK")" "5500 5501"
}

@test "a loop that sleeps for longer than the recorder takes between its checks is a stall" {
	SLEEP_US=150000 HANG_MS=3500 diagnose_scenario 2 probe --flight --stall 1
	read_trace trace/snapshot-1
	same "$(events record_snapshot reason | sort -u)" stall
	same "$(events record_pending "$PEEK" tag | sort -u)" 0x2A
}

# start_probing_job SCENARIO [OPTION OF RECORD]...: starts four ranks that hang. See scenario_mpi.c.
start_probing_job() {
	rm -rf trace
	in_background "${RECORD[@]}" --strict -o trace "${@:2}" -- \
		"${MPIRUN[@]}" -n 4 --mca odls_base_sigkill_timeout 0 "$BATS_FILE_TMPDIR/scenario" "$1"
	WAIT_SECONDS=90 eventually has_lines 4 'under way'
}

end_job() {
	kill -TERM "$PID"
	finish_with_failure
}

# Checks that the doctor finds two deadlocks, each of a rank and its neighbour.
has_two_cycles() {
	diagnose "$1"
	first_finding_is deadlock 0
	check_findings '.[0].ranks[]' "0 1 2 3"
	first_finding_says "Rank 0 waits for MPI tag 4[234] from rank 1, by probing; rank 1 waits for MPI tag 4[234] from rank 0, by probing. There are 2 cycles"
}

# has_few_events TRACE PATTERNS: checks that each rank has the events of one peek for each pattern,
# and at most one wait_peek for it in 50 ms.
has_few_events() {
	read_trace "$1"
	same "$(count op_recv "$PEEK") $(count op_error status=42)" "$((4 * $2)) $((4 * $2))"
	same "$(events wait_peek ep op duration | awk '++reports[$1, $2] > $3 / 5e7')" ""
	same "$(events wait_peek ep op | sort -u | wc -l)" $((4 * $2))
}

@test "MPI_Probe, MPI_Mprobe and a loop of MPI_Iprobe hang in a trace that hardly grows" {
	for loop in probe:1 mprobe:1 iprobe:6; do
		start_probing_job "${loop%:*}" --no-mpi-calls
		sleep 2
		end_job
		has_few_events trace "${loop#*:}"
		has_two_cycles trace
	done
}

@test "MPI_Probe is a stall, and the smallest flight recorder still has what came before" {
	start_probing_job probe --no-mpi-calls --flight --stall 1.5 --buffer 256K
	WAIT_SECONDS=60 eventually compgen -G 'trace/.efa-trace/*/saved.1.*'
	end_job
	has_few_events trace/snapshot-1 1
	same "$(events record_snapshot reason | sort -u)" stall
	has_two_cycles trace/snapshot-1
}

@test "counters alone show the deadlocks" {
	start_probing_job probe --no-mpi-calls --level counters
	sleep 2
	end_job
	has_two_cycles trace
}

@test "a loop over several sources is not in a deadlock with the ranks that wait for it" {
	# 10 tags for each of 3 sources are more patterns than the plug-in keeps apart.
	for each in "server --level=counters --no-mpi-calls" "server --no-mpi-calls" "server_of_many_tags --no-mpi-calls" server; do
		# shellcheck disable=SC2086
		start_probing_job $each
		sleep 2
		end_job
		diagnose trace
		check_findings 'map(select(.kind == "deadlock")) | length' 0
		check_findings '.[0].cause_rank' 3
	done
}

@test "MPI's probes that find their messages are no problem, and each message is joined" {
	record --strict -o trace -- "${MPIRUN[@]}" -n 2 "$BATS_FILE_TMPDIR/scenario" found
	same "$(efa_trace query trace --format csv 'SELECT bytes FROM messages WHERE mpi_tag = 5 ORDER BY dst_op' | sed 1d)" "$(seq 1000 1019)"
	same "$(report '"\(.unjoined_sends) \(.unjoined_receives) \(.inferred)"')" "0 0 0"
	diagnose trace
	check_findings '.[] | select(.kind == "deadlock" or .kind == "unfinished_op") | .kind' ""
}
