# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Jobs that end normally, but lose time. A problem must cost a fifth of the job, whose start may
# take over a second on a busy machine. So most jobs have 20 rounds with a sleep of 40 ms.
# Runs alone: a rank that loses its CPU to another test pauses too, and the doctor counts that.

load common

@test "a late sender" {
	RANK_ENV_0=SLEEP_US=40000 diagnose_scenario 2 one_way
	first_finding_is late_sender 0
	problems_are late_sender:0
	costs_at_least 680
}

@test "a late receiver" {
	RANK_ENV_1=SLEEP_US=40000 diagnose_scenario 2 one_way
	first_finding_is late_receiver 1
	problems_are late_receiver:1
	costs_at_least 680
}

@test "a late receiver that also loses its CPU for a moment after each post" {
	RANK_ENV_1="SLEEP_US=40000 AFTER_US=500" diagnose_scenario 2 one_way
	first_finding_is late_receiver 1
	costs_at_least 680
}

@test "a receiver that posts in time, but computes without polling" {
	RANK_ENV_1=SLEEP_US=40000 POSTED=1 diagnose_scenario 2 one_way --level ops
	first_finding_is no_progress 1
	costs_at_least 680
}

@test "lateness that costs little is a note" {
	RANK_ENV_0=SLEEP_US=15000 ROUNDS=10 START_DELAY_MS=1500 diagnose_scenario 2 one_way
	only_notes late_sender 0
}

@test "ranks that all compute equally long are not late" {
	SLEEP_US=20000 diagnose_scenario 4 ring
	problems_are
}

@test "a slow rank" {
	SLEEP_US=2000 RANK_ENV_2=SLEEP_US=42000 diagnose_scenario 4 ring
	first_finding_is straggler 2
	check_findings '.[0] | .cause, .ranks[]' "application 2"
	costs_at_least 600
}

@test "a slow host" {
	needs_root
	SLEEP_US=2000 RANK_ENV_2=SLEEP_US=42000 RANK_ENV_3=SLEEP_US=42000 RANKS_PER_HOST=2 HOSTS=1 diagnose_scenario 6 ring
	check_findings '.[0] | .kind, .host, .ranks[]' "straggler node1 2 3"
	first_finding_says "All ranks of the host node1"
}

@test "a slow NIC" {
	RANK_ENV_2=EFA_SOFT_FAULTS=delay=20ms ROUNDS=30 diagnose_scenario 4 ring
	first_finding_is straggler 2
	check_findings '.[0].cause' network
}

@test "a slow NIC and a late receiver are found among hosts, though they loosen the clocks' fit" {
	needs_root
	RANK_ENV_2=EFA_SOFT_FAULTS=delay=20ms ROUNDS=30 HOSTS=1 diagnose_scenario 4 ring
	first_finding_is straggler 2
	check_findings '.[0] | .cause, .ranks[]' "network 2"
	RANK_ENV_1=SLEEP_US=40000 HOSTS=1 diagnose_scenario 2 one_way
	first_finding_is late_receiver 1
}

@test "a NIC that loses packets" {
	RANK_ENV_1=EFA_SOFT_FAULTS=loss=80% ROUNDS=600 diagnose_scenario 2 ring
	first_finding_is retransmits 1
	first_finding_says "sent $(babeltrace2 trace | sed -nE 's/.*name = "retrans_pkts", value = ([0-9]+),.*/\1/p' | sort -n | tail -n 1) packets again"
}

@test "a flood of messages that come before their receives" {
	FI_EFA_RX_SIZE=4096 diagnose_scenario 2 flood
	first_finding_is unexpected_flood 1
	first_finding_says "Up to 3000 messages"
}

@test "a flood that is never received" {
	FI_EFA_RX_SIZE=4096 MESSAGES=2000 diagnose_scenario 2 never_received
	first_finding_is unexpected_flood 1
	first_finding_says "2000 messages still wait"
}

@test "a burst that outruns the receiver's buffers" {
	RANK_ENV_1=SLEEP_US=800000 diagnose_scenario 2 burst
	first_finding_is rnr_storm 1
	costs_at_least 600
}

@test "memory that is registered again and again, which is cheap on this device" {
	diagnose_scenario 2 churn
	only_notes registration_churn 1
	first_finding_says "registered the same memory again 19 times"
}

@test "a buffer may be registered once for each NIC, but not twice" {
	EFA_SOFT_CARDS=4 RANK_ENV_1=TIMES=2 diagnose_scenario 2 all_nics
	check_findings '.[] | select(.kind == "registration_churn") | .ranks[]' 1
	only_notes registration_churn 1
	first_finding_says "The provider of rank 1 registered the same memory again 64 times"
}

@test "a job that uses another provider" {
	PROVIDER='tcp;ofi_rxm' diagnose_scenario 2 ring
	first_finding_is not_efa 0
	check_findings '.[0].ranks[]' "0 1"
	first_finding_says "provider tcp"
}

@test "ranks that share one of four NICs, and ranks that have one each" {
	EFA_SOFT_CARDS=4 BYTES=1000000 ROUNDS=150 diagnose_scenario 4 ring --level ops
	check_findings '.[0] | .kind, .nic' "nic_imbalance efa_soft_0"
	first_finding_says "1 of the host's 4 NICs carries"
	EFA_SOFT_CARDS=2 RANK_ENV_1=NIC_INDEX=1 diagnose_scenario 2 ring
	check_findings 'map(select(.kind == "nic_imbalance")) | length' 0
}
