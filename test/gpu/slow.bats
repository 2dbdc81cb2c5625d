# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor on training jobs with a slow rank, and the waits of each rank.
# shellcheck disable=SC2030,SC2031 # Each test exports its own settings.
# Runs alone: a rank that loses its CPU to another test pauses too, and the doctor counts that.

load common

export FAULT=slow STEPS=8 SLOW_MS=150 COMPUTE_MS=30

# Each other rank must have waited 120 ms in each step because of the culprit. A busy machine adds
# to the waits, but no more than the rank itself has measured.
waits_are_known() {
	local rank ms
	for ((rank = 0; rank < $1; rank++)); do
		((rank != CULPRIT)) || continue
		ms=$(rows_of "SELECT sum(end_ns - begin_ns) / 1000000 FROM waits WHERE rank == $rank AND caused_by == $CULPRIT")
		((ms >= (STEPS - 1) * (SLOW_MS - COMPUTE_MS) * 8 / 10 && ms <= $(truth ".ranks[$rank].wait_ns") * 11 / 10000000)) ||
			fail "rank $rank waited $ms ms: $(<truth.json)" || return
	done
}

# slow_rank_is_found RANKS [OPTION OF RECORD]...
slow_rank_is_found() {
	record_gpu_job "$@"
	diagnose "$TRACE"
	first_finding_is straggler "$CULPRIT"
	first_finding_says NCCL
	check_findings 'map(select(.severity == "problem") | .rank) | unique[]' "$CULPRIT"
}

@test "in each position of a ring, where waiting counts once a rank and not once a rail" {
	for CULPRIT in 0 1 2; do
		export CULPRIT
		RAILS=$((1 << CULPRIT)) slow_rank_is_found 3
		waits_are_known 3
	done
}

@test "a rank that computes before it posts its receives" {
	export CULPRIT=1
	COMPUTE_FIRST=1 slow_rank_is_found 4
	waits_are_known 4
}

@test "with steps too short to be told apart" {
	CULPRIT=2 COMPUTE_MS=2 slow_rank_is_found 4 --level ops
}

@test "in a tree, and in the middle of a pipeline" {
	PATTERN=tree CULPRIT=4 slow_rank_is_found 5
	PATTERN=pipeline CHUNKS=6 CULPRIT=2 slow_rank_is_found 4
}

@test "with SENDRECV, and in a snapshot" {
	PROTOCOL=sendrecv CULPRIT=0 slow_rank_is_found 3
	STEPS=1000 END_MS=1500 CULPRIT=1 slow_rank_is_found 3 --flight
}

@test "without the trace of one host, so that no traffic bounds the clocks in both directions" {
	HOSTS=1 CULPRIT=0 COMPUTE_FIRST=1 record_gpu_job 4
	cp -r trace other
	rm -r trace/node2 other/node0
	diagnose trace
	check_findings 'map(select(.severity == "problem") | .rank) | unique[]' 0
	# Without the slow rank, nobody else is blamed.
	diagnose other
	problems_are
}

@test "a rank whose sender was not recorded is not taken to compute while it waits" {
	CULPRIT=2 record_gpu_job 6 --ranks 0-3
	diagnose trace
	check_findings 'map(select(.severity == "problem") | .ranks[]) | unique[]' 2
}

@test "a healthy job has no problem, although it computes with its receives posted" {
	local pattern
	for pattern in ring tree pipeline; do
		FAULT=none PATTERN=$pattern COMPUTE_MS=80 record_gpu_job 3
		diagnose "$TRACE"
		problems_are
	done
}
