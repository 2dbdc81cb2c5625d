# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The tables, the report and the waits of MPI calls, against the sleeps and the lines of slow.c.
# shellcheck disable=SC2016 # jq's variables.

load common

STEPS=15
SLEEP_MS=80

# record_slow MPI PLACEMENT PATTERN [OPTION OF RECORD]...: rank 3 of 4 is slow.
record_slow() {
	use_mpi "$1"
	build_mpi "$SOURCE/test/mpi/slow.c"
	PLACEMENT=$2 record_mpi 4 "${@:4}" -- "$APP" "$3" "$STEPS" "$SLEEP_MS" >known.json
}

# The time that a rank has spent in the pattern by its own clock, in ns.
spent_by() {
	jq "select(.rank == $1).spent" known.json
}

line_of() {
	grep -n -m 1 "$1(" "$SOURCE/test/mpi/slow.c" | cut -d : -f 1
}

rows() {
	efa_trace query trace --format csv "$1" 2>warnings | tail -n +2 | paste -s -d ' '
}

# A busy machine delays any rank, so this asks for only half of the sleeps. The rank's own clock
# gives the upper bound, which a wait that is counted twice would exceed.
waits_are_due_to_rank_3() {
	local rank total due
	for rank in 0 1 2; do
		IFS=, read -r total due < <(rows "SELECT sum(end_ns - begin_ns), sum((end_ns - begin_ns) * (caused_by IS 3))
			FROM waits WHERE rank = $rank AND call = '$1' AND file GLOB '*slow.c' AND line = $(line_of "$1")")
		((due >= STEPS * SLEEP_MS * 500000 && total <= $(spent_by "$rank") * 101 / 100)) ||
			fail "rank $rank waited $total ns, $due for rank 3: $(<known.json)" || return
	done
}

doctor_names_rank_3() {
	diagnose trace
	check_findings '.[0] | .rank, .severity' '3 problem'
	check_findings '.[] | select(.severity == "problem" and .rank != 3) | .kind' ''
}

@test "MPICH on 2 nodes of 2 ranks: an allreduce waits for the slow rank, and not for its node's leader" {
	record_slow mpich pairs allreduce
	waits_are_due_to_rank_3 MPI_Allreduce
	doctor_names_rank_3

	same "$(rows "SELECT rank, function, line, count, bytes FROM mpi_sites WHERE call = 'MPI_Allreduce' ORDER BY 1")" \
		"$(printf "%d,allreduce,$(line_of MPI_Allreduce),$STEPS,$((STEPS * 128))\n" 0 1 2 3 | paste -s -d ' ')"
	same "$(rows "SELECT count(*), min(ranks), count(DISTINCT comm), max(comm = 1) FROM (SELECT comm,
		count(DISTINCT rank) AS ranks FROM mpi_calls WHERE call = 'MPI_Allreduce' GROUP BY comm, number)")" "$STEPS,4,1,0"

	efa_trace report trace --by site --format json >report.json
	same "$(jq -c '.groups[0] | [.call, .site, .ranks, .count, .bytes, .caused_by]' report.json)" \
		"[\"MPI_Allreduce\",\"slow.c:$(line_of MPI_Allreduce)\",4,$((4 * STEPS)),$((4 * STEPS * 128)),3]"
	same "$(jq --slurpfile known known.json '($known | map(.spent) | add) as $spent | .groups[0] |
		.sum_ns <= $spent * 1.01 and .wait_ns <= .sum_ns and .wait_ns >= 1.5e6 * '"$STEPS * $SLEEP_MS" report.json)" true
	same "$(jq '.groups | map(.sum_ns) | . == (sort | reverse)' report.json)" true
	contains "$(efa_trace report trace)" "slow.c:$(line_of MPI_Allreduce)"
	same "$(efa_trace report trace --by call --begin 1ms --format json | jq -c '.groups[0] | [.count, .wait_ns]')" "[$((4 * STEPS)),null]"
}

# all_readers_agree ARGUMENT...
all_readers_agree() {
	efa_trace "$@" --format json --threads 1 >alone
	efa_trace "$@" --format json --threads 4 | diff alone -
	timeout -k 5 60 "${MPIRUN_SHM[@]}" -n 3 "$BUILD/efa-trace-mpi" "$@" --format json </dev/null | diff alone -
}

@test "on a host for each rank, all readers agree, and no rank stands in for a host that is missing" {
	needs_root
	use_mpi mpich
	build_mpi "$SOURCE/test/mpi/slow.c"
	PLACEMENT=pairs mpi_launcher 4
	"${LIMITED[@]}" "${LAUNCH[@]}" unshare --uts --net sh -c 'hostname "node$PMI_RANK" && exec "$@"' sh \
		"${RECORD[@]}" --strict -o trace -- "$APP" allreduce "$STEPS" "$SLEEP_MS" >known.json 3>&-
	eventually nothing_runs
	waits_are_due_to_rank_3 MPI_Allreduce
	doctor_names_rank_3
	all_readers_agree doctor trace
	all_readers_agree report trace --by site
	same "$(jq -c '[.hosts, .groups[0].caused_by]' alone)" '[4,3]'

	rm -r trace/node3*
	diagnose trace
	check_findings '.[] | select(.severity == "problem" and .rank != null) | "\(.kind):\(.rank)"' ''
	same "$(rows "SELECT sum((end_ns - begin_ns) * (caused_by IS NULL)) > 0.9 * sum(end_ns - begin_ns)
		FROM waits WHERE call = 'MPI_Allreduce'")" 1
	all_readers_agree report trace --by call
}

@test "MPICH on one node: MPI_Waitall waits for the neighbour that is late" {
	record_slow mpich node halo
	doctor_names_rank_3
}

@test "MPICH on one node: blame passes along a chain of receives that libfabric does not see" {
	record_slow mpich node chain
	waits_are_due_to_rank_3 MPI_Recv
	doctor_names_rank_3
	same "$(rows "SELECT DISTINCT rank, waited_for FROM waits WHERE line = $(line_of MPI_Recv) ORDER BY 1")" '0,1 1,2 2,3'
}

@test "MPICH on one node: a loop of tests is a wait" {
	record_slow mpich node tests
	waits_are_due_to_rank_3 MPI_Test
}

@test "Open MPI across the device: each operation knows its call, and a wait counts once" {
	record_slow openmpi device chain
	waits_are_due_to_rank_3 MPI_Recv
	doctor_names_rank_3
	same "$(rows "SELECT call, line, count(*) FROM ops WHERE kind = 'send' AND bytes = 128 GROUP BY 1, 2")" \
		"MPI_Send,$(line_of MPI_Send),$((4 * STEPS))"
}

@test "counters give exact totals by call, and no waiting" {
	SLEEP_MS=1 record_slow mpich pairs chain --level counters
	same "$(efa_trace report trace --by call --format json | jq -c '.groups[] | select(.call == "MPI_Send") | [.count, .bytes, .wait_ns]')" \
		"[$((4 * STEPS)),$((4 * STEPS * 128)),null]"
	contains "$(efa_trace report trace --by site --format csv)" "MPI_Send,slow.c:$(line_of MPI_Send),"
}

@test "a trace without calls cannot be grouped by them" {
	run efa_trace report "$SOURCE/test/fixtures/schema-1/mpi" --by call
	((status == 1))
	contains "$output" "no totals of MPI calls"
	same "$(efa_trace report "$SOURCE/test/fixtures/schema-1/mpi" --format json | jq .calls)" null
}
