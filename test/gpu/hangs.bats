# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor on training jobs that hang. The client's settings say which rank is at fault.
# shellcheck disable=SC2030,SC2031 # Each test exports its own settings.

load common

export HANG_MS=900

# culprit_is_found KIND RANKS [OPTION OF RECORD]...: CULPRIT must be the first finding's rank.
culprit_is_found() {
	echo "${PROTOCOL-} ${PATTERN-} $FAULT of rank $CULPRIT among ${*:2}"
	record_gpu_job "${@:2}"
	diagnose "$TRACE"
	first_finding_is "$1" "$CULPRIT"
	check_findings 'map(select(.kind == "deadlock" or .kind == "registration_churn")) | length' 0
	run ! grep -q MPI findings.txt
}

@test "a stopped rank in each position of a ring, on 1 to 4 rails" {
	for CULPRIT in 0 1 2 3; do
		RAILS=$((CULPRIT + 1)) FAULT=stop CULPRIT=$CULPRIT culprit_is_found no_progress 4
		first_finding_says "holds up 3 others*NCCL"
		everyone_waits_for "$CULPRIT" 4
	done
}

@test "a stopped rank in rings of 2 and of 16" {
	FAULT=stop CULPRIT=1 culprit_is_found no_progress 2
	RAILS=1 CHANNELS=1 SIZES=16384 FAULT=stop CULPRIT=11 culprit_is_found no_progress 16
	everyone_waits_for 11 16
}

@test "a stopped root, inner node and leaf of a tree" {
	for CULPRIT in 0 2 5; do
		PATTERN=tree CHANNELS=$((1 + CULPRIT % 2)) FAULT=stop CULPRIT=$CULPRIT culprit_is_found no_progress 7
	done
}

@test "a stopped stage in each position of a pipeline" {
	for CULPRIT in 0 1 2; do
		PATTERN=pipeline CHUNKS=6 FAULT=stop CULPRIT=$CULPRIT culprit_is_found no_progress 3
	done
}

@test "a kernel that hangs, after its receives were posted" {
	COMPUTE_MS=50 FAULT=hang CULPRIT=2 culprit_is_found no_progress 4
}

@test "the same in a leaf of a tree, with steps too short to be told apart" {
	PATTERN=tree CHANNELS=1 CHUNKS=6 SIZES=16384 COMPUTE_MS=0 FAULT=hang CULPRIT=5 culprit_is_found late_sender 8
}

@test "a rank that stops in the middle of a step" {
	FAULT=stop-midway CULPRIT=3 culprit_is_found no_progress 5
}

@test "a killed rank, whose neighbours then fail" {
	FAULT=kill CULPRIT=2 culprit_is_found rank_exited 5
}

@test "eager sends, early completion, credits that are sends, and SENDRECV" {
	export FAULT=stop CULPRIT=1
	SIZES=512 culprit_is_found no_progress 3
	SIZES=16384 EARLY=1 culprit_is_found no_progress 3
	PROTOCOL=rdma-old culprit_is_found no_progress 3
	PROTOCOL=sendrecv culprit_is_found no_progress 3
}

@test "from a snapshot and from counters, on several hosts" {
	export HOSTS=1 FAULT=stop CULPRIT=2
	culprit_is_found no_progress 4 --flight
	first_finding_says "Rank 2 was in *begin_step"
	culprit_is_found no_progress 4 --level counters
	PROTOCOL=sendrecv culprit_is_found no_progress 4 --level counters
}

@test "a snapshot that has lost the start of the job, in which credits were given" {
	SIZES=65536 COMPUTE_MS=1 STEPS=1000 FAULT_STEP=150 FAULT=stop CULPRIT=2 culprit_is_found no_progress 4 --flight --buffer 512K
	(($(report .transfers) < $(truth .transfers)))
	same "$(rows_of "SELECT rank, waited_for FROM waits WHERE end_ns IS NULL AND reason == 'data'")" "0 3 3 2"
}

@test "a NIC that does not answer is found, before any error and by the errors" {
	export MAY_FAIL=1 SIZES=65536 STEPS=100 END_MS=1500
	for level in packets counters; do
		EFA_SOFT_FAULTS=timeout=600s RANK_ENV_2=EFA_SOFT_FAULTS=card=1,silent_after=60,timeout=600s record_gpu_job 4 --level "$level"
		diagnose "$TRACE"
		check_findings '.[0] | .kind, .cause, (.ranks | index(2) != null), .rank == 2 or .rank == null' "peer_lost network true true"
	done
	EFA_SOFT_FAULTS=timeout=600s RANK_ENV_2=EFA_SOFT_FAULTS=card=1,unreachable,timeout=600s record_gpu_job 4
	diagnose "$TRACE"
	check_findings '.[0] | .kind, .rank, .nic' "peer_lost 2 efa_soft_1"
	RANK_ENV_2=EFA_SOFT_FAULTS=card=1,unreachable END_MS=2500 record_gpu_job 4
	diagnose "$TRACE"
	check_findings '.[0] | .kind, .rank, .nic' "peer_unreachable 2 efa_soft_1"
}

@test "ranks that all compute with their receives posted blame nobody" {
	local protocol level
	for protocol in rdma sendrecv; do
		for level in packets counters; do
			PROTOCOL=$protocol FAULT=hang CULPRIT=-1 record_gpu_job 3 --level "$level"
			diagnose "$TRACE"
			check_findings '.[] | select(.severity == "problem") | .kind, .rank == null' "unfinished_op true"
		done
	done
}

@test "a stopped rank among 4,096" {
	generate_gpu_job --ranks 4096 --hosts 512 --rounds 3 --stopped 2900
	efa_trace doctor trace --format json >findings.json
	same "$(jq -r '.findings[0] | "\(.kind) \(.rank)"' findings.json)" "no_progress 2900"
	[[ $(jq -r '.findings[0].summary' findings.json) == *"holds up 4095 others"* ]]
}
