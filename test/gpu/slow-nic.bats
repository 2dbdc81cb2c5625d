# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A slow NIC under RMA, and what looks like one. The software device delays only what a NIC posts.
# Runs alone: a rank that loses its CPU to another test pauses too, and the doctor counts that.

load common

SLOW=EFA_SOFT_FAULTS=card=1,delay=100ms

# slow_nic_is RANK [NIC]: diagnoses $TRACE.
slow_nic_is() {
	diagnose "$TRACE"
	first_finding_is straggler "$1"
	check_findings '.[0] | .cause, .nic, .ranks[]' "network ${2:-efa_soft_1} $1"
}

no_nic_is_blamed() {
	diagnose "$TRACE"
	check_findings 'map(select(.cause == "network")) | length' 0
}

nixl_job() {
	PROTOCOL=nixl-$1 STEPS=10 CHUNKS=4 COMPUTE_MS=5 record_gpu_job "${@:2}"
}

@test "a recording of NIXL, whose reads are slow on one NIC" {
	TRACE=$SOURCE/test/fixtures/gpu/nixl-read-slow-card slow_nic_is 1
	# Ten requests waited for 200 ms each, and the first for a handshake too.
	costs 2000 2300
}

@test "NIXL's reads, from counters" {
	RANK_ENV_2=$SLOW nixl_job read 3 --level counters
	slow_nic_is 2
}

@test "NIXL's plain writes, without packets" {
	RANK_ENV_1=$SLOW nixl_job plain-write 3 --level ops
	slow_nic_is 1
}

@test "a NIC to which every initiator is slow is the target's" {
	for level in packets counters; do
		RANK_ENV_1=$SLOW RANK_ENV_2=$SLOW nixl_job read 3 --level "$level"
		slow_nic_is 0
	done
}

@test "with one initiator and one target, either NIC may be the slow one" {
	RAILS=4 RANK_ENV_1=$SLOW nixl_job read 2
	diagnose "$TRACE"
	check_findings '.[0] | .kind, .rank // "nobody", .cause, .ranks[]' "straggler nobody network 0 1"
	first_finding_says "between efa_soft_1 of rank 1 and efa_soft_1 of rank 0"
}

@test "aws-ofi-nccl's ring on several hosts, from a trace, counters and a snapshot" {
	export HOSTS=1 FLUSH=1 RANK_ENV_2=EFA_SOFT_FAULTS=card=1,delay=20ms
	for level in packets counters; do
		record_gpu_job 4 --level "$level"
		slow_nic_is 2
	done
	MAY_FAIL=1 STEPS=10000 END_MS=1500 record_gpu_job 4 --flight
	slow_nic_is 2
}

@test "a host's only NIC, with early completion" {
	HOSTS=1 RAILS=1 EARLY=1 SIZES=16384 RANK_ENV_1=EFA_SOFT_FAULTS=delay=20ms record_gpu_job 4 --level ops
	slow_nic_is 1 efa_soft_0
}

@test "SENDRECV's long messages, which the receiver reads, on several hosts" {
	HOSTS=1 RAILS=1 PROTOCOL=sendrecv SIZES=2097152 CHANNELS=1 CHUNKS=1 STEPS=10 \
		RANK_ENV_1=EFA_SOFT_FAULTS=delay=40ms record_gpu_job 4
	slow_nic_is 1 efa_soft_0
}

@test "a rank's reads from itself do not hide its slow NIC from counters" {
	SIZES=4096 FLUSH=1 STEPS=8 RANK_ENV_1=EFA_SOFT_FAULTS=card=1,delay=20ms record_gpu_job 3 --level counters
	slow_nic_is 1
}

@test "a rank that reads its completions late has no slow NIC" {
	for level in ops counters; do
		RAILS=1 PATTERN=pipeline FLUSH=1 STEPS=10 FAULT=slow SLOW_MS=80 CULPRIT=3 record_gpu_job 4 --level "$level"
		no_nic_is_blamed
	done
}
