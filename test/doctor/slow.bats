# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Jobs that end well, but lose time. Most have 20 rounds with a nap of 40 ms: a problem costs a fifth
# of the job, which includes a start that may take over a second on a busy machine.
# Runs alone: a rank that loses its CPU to another test pauses too, and the doctor counts that.

load common

@test "a late sender" {
	AS_0=NAP=40000 patient 2 one_way
	first_is late_sender 0
	problems_are late_sender:0
	costs_at_least 680
}

@test "a late receiver" {
	AS_1=NAP=40000 patient 2 one_way
	first_is late_receiver 1
	problems_are late_receiver:1
	costs_at_least 680
}

@test "a late receiver that also loses its CPU for a moment after each post" {
	AS_1="NAP=40000 AFTER_US=500" patient 2 one_way
	first_is late_receiver 1
	costs_at_least 680
}

@test "a receiver that posts in time, but computes without polling" {
	AS_1=NAP=40000 POSTED=1 patient 2 one_way --level ops
	first_is no_progress 1
	costs_at_least 680
}

@test "lateness that costs little is a note" {
	AS_0=NAP=15000 ROUNDS=10 REST_MS=1500 patient 2 one_way
	only_notes late_sender 0
}

@test "ranks that all compute alike are not late" {
	NAP=20000 patient 4 ring
	problems_are
}

@test "a slow rank" {
	NAP=2000 AS_2=NAP=42000 patient 4 ring
	first_is straggler 2
	found '.[0] | .cause, .ranks[]' "application 2"
	costs_at_least 600
}

@test "a slow host" {
	needs_root
	NAP=2000 AS_2=NAP=42000 AS_3=NAP=42000 RANKS_PER_HOST=2 HOSTS=1 patient 6 ring
	found '.[0] | .kind, .host, .ranks[]' "straggler node1 2 3"
	says "All ranks of the host node1"
}

@test "a slow NIC" {
	AS_2=EFA_SOFT_FAULTS=delay=20ms ROUNDS=30 patient 4 ring
	first_is straggler 2
	found '.[0].cause' network
}

@test "a NIC that loses packets" {
	AS_1=EFA_SOFT_FAULTS=loss=80% ROUNDS=600 patient 2 ring
	first_is retransmits 1
	says "sent $(babeltrace2 trace | sed -nE 's/.*name = "retrans_pkts", value = ([0-9]+),.*/\1/p' | sort -n | tail -n 1) packets again"
}

@test "a flood of messages that come before their receives" {
	FI_EFA_RX_SIZE=4096 patient 2 flood
	first_is unexpected_flood 1
	says "Up to 3000 messages"
}

@test "a flood that is never received" {
	FI_EFA_RX_SIZE=4096 MESSAGES=2000 patient 2 never_received
	first_is unexpected_flood 1
	says "2000 messages still wait"
}

@test "a burst that outruns the receiver's buffers" {
	AS_1=NAP=800000 patient 2 burst
	first_is rnr_storm 1
	costs_at_least 600
}

@test "memory that is registered again and again, which is cheap on this device" {
	patient 2 churn
	only_notes registration_churn 1
	says "registered the same memory again 19 times"
}

@test "a job that uses another provider" {
	PROVIDER='tcp;ofi_rxm' patient 2 ring
	first_is not_efa 0
	found '.[0].ranks[]' "0 1"
	says "provider tcp"
}

@test "ranks that share one of four NICs, and ranks that have one each" {
	EFA_SOFT_CARDS=4 BYTES=1000000 ROUNDS=150 patient 4 ring --level ops
	found '.[0] | .kind, .nic' "nic_imbalance efa_soft_0"
	says "1 of the host's 4 NICs carries"
	EFA_SOFT_CARDS=2 AS_1=CARD=1 patient 2 ring
	found 'map(select(.kind == "nic_imbalance")) | length' 0
}
