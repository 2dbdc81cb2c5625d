# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Jobs that hang, diagnosed from a full trace and from a snapshot. Most are ended after a second.

load common

@test "a receive whose sender never sends" {
	IDLE=1 diagnose_hang 2 chain
	first_finding_is unfinished_op 1
	check_findings '.[0] | .basis, .cause, .host, .nic, .peer_rank, .cause_rank' "measured application $HOSTNAME efa_soft_0 0 0"
	check_findings length 1
	first_finding_says "Rank 1 has waited * for tag 42 from rank 0. Rank 0 has neither posted nor polled for"
	costs_at_least 700

	# Only the rank that polls emits wait_idle, at growing intervals.
	read_trace trace
	same "$(events wait_idle vpid | tail -n 3 | uniq)" "$(jq .findings[0].pid findings.json)"
	(($(count wait_idle) <= 24 && $(events wait_idle duration | sort -n | tail -n 1) > 600000000))
}

@test "an unanswered receive where both ranks give up and close, and where the wait is a loop of probes" {
	ORDERLY=1 diagnose_scenario 2 chain
	problems_are unfinished_op:1
	diagnose_scenario 2 probe
	problems_are unfinished_op:1
	first_finding_says "tag 42 from rank 0, by probing"
}

@test "a chain of waiting is followed to its first cause" {
	# On a busy machine, some of the seven begin to wait well after the first.
	IDLE=1 STALL=1.5 HANG_MS=2800 diagnose_hang 7 chain
	first_finding_is no_progress 0
	first_finding_says "holds up 6 others. Rank 6 waits for rank 5, which waits for rank 4, which waits for rank 3, which, through 2 others, waits for rank 0."
	check_findings '.[1] | .kind, .rank, .cause_rank, .ranks[]' "unfinished_op 1 0 1 2 3 4 5 6"
	# A slow start may also cause a true note, which has a cost.
	check_findings 'map(select(.severity == "problem" or .cost_ns == null)) | length' 2
}

@test "the wrong tag is the cause, and the wait its symptom" {
	diagnose_hang 2 wrong_tag
	first_finding_is unmatched_message 1
	check_findings '.[] | .kind, .rank, .severity' "unmatched_message 1 problem unfinished_op 1 problem"
	first_finding_says "Rank 1 has waited * for tag 42 from rank 0, which sent tag 41 (64 B)*differ in the tag's bits 0x3"
	costs_at_least 700
}

@test "the wrong tag is listed before the deadlock that it causes, and before its sender's exit" {
	REPLY=1 diagnose_scenario 2 wrong_tag --level ops
	problems_are unmatched_message:1 deadlock:0 unfinished_op:1
	check_findings '.[0].basis' inferred
	IDLE=2 diagnose_scenario 2 wrong_tag
	problems_are unmatched_message:1 rank_exited:0 unfinished_op:1
}

@test "the wrong sender" {
	diagnose_scenario 3 wrong_source
	first_finding_is unmatched_message 1
	first_finding_says "for tag 42 from rank 2, but rank 0 sent tag 42*differ in the sender."
}

@test "a message that is only early is not blamed for a hang" {
	diagnose_scenario 3 early_message
	problems_are no_progress:0 unfinished_op:2
}

@test "a message that is never received is only a note" {
	diagnose_scenario 2 never_received
	only_notes unmatched_message 1
	first_finding_says "No receive is posted."
}

@test "a deadlock is named by the lowest rank in its cycle, and not by a rank that waits outside it" {
	diagnose_hang 4 cycle
	first_finding_is deadlock 1
	check_findings '.[0] | .basis, .ranks[]' "measured 1 2 3"
	check_findings '.[1] | .kind, .ranks[]' "unfinished_op 0 1 2 3"
	first_finding_says "Rank 1 waits for tag 42 from rank 2; rank 2 waits for tag 42 from rank 3; rank 3 waits for tag 42 from rank 1."
}

@test "a deadlock of long sends, and one of receives from any source" {
	diagnose_scenario 2 head_to_head
	first_finding_is deadlock 0
	first_finding_says "its send of 195 KiB with tag 42 to rank 1"
	UNDIRECTED=1 diagnose_scenario 4 cycle
	first_finding_is deadlock 0
	check_findings '.[0].basis' inferred
}

@test "a peer that is killed" {
	IDLE=9 diagnose_hang 4 chain
	first_finding_is rank_exited 0
	first_finding_says "Rank 0 was ended by signal 9*rank 1 waited for tag 42 from rank 0. In all, it holds up 3 others"
	problems_are rank_exited:0 unfinished_op:1
}

@test "a peer that is killed while the others receive from any source" {
	IDLE=9 UNDIRECTED=1 diagnose_hang 3 chain
	first_finding_is rank_exited 0
}

@test "a peer that exits normally, but too soon" {
	IDLE=2 diagnose_hang 2 chain
	first_finding_is rank_exited 0
	first_finding_says "Rank 0 exited with status 0 while rank 1 waited for it."
}

@test "a receiver that stops polling" {
	diagnose_hang 2 no_polling
	first_finding_is no_progress 1
	first_finding_says "Rank 0 sent it tag 42 (195 KiB), for which it has posted a receive."
	problems_are no_progress:1 unfinished_op:0
}

@test "a sender that stops polling" {
	diagnose_scenario 2 sender_not_polling
	problems_are no_progress:0 unfinished_op:1
}

@test "a batch that is left open, on both of libfabric 2's fabrics" {
	use_libfabric2
	diagnose_hang 2 open_batch
	first_finding_is open_batch 0
	check_findings '.[0].basis' measured
	problems_are open_batch:0 unfinished_op:0
	DIRECT=1 diagnose_scenario 2 open_batch --level ops
	first_finding_is open_batch 0
	check_findings '.[0].basis' inferred
}

@test "a spin on a full queue" {
	use_libfabric2
	RANK_ENV_0=FI_EFA_TX_SIZE=64 diagnose_hang 2 spin
	first_finding_is backpressure 0
	first_finding_says "its queue towards rank 1 was full*It does not poll between them."
}

@test "the one unanswered receive of a batch is not mistaken for one posted in advance" {
	diagnose_scenario 2 waitall
	first_finding_is deadlock 0
	first_finding_says "tag 111 from rank 1"
}

@test "a loop that probes for two tags in turn" {
	TAGS=2 diagnose_scenario 2 probe
	problems_are unfinished_op:1
}

@test "a listener, or probes, in a job that ends well" {
	for scenario in listener probe; do
		ORDERLY=1 HANG_MS=700 diagnose_scenario 2 "$scenario"
		problems_are
	done
}

@test "an error that the job survived does not hide a later deadlock" {
	diagnose_scenario 2 error_then_cycle
	problems_are completion_error:1 deadlock:0 unfinished_op:0
}

@test "a rank that stops polling just after a long wait is not in a deadlock" {
	HANG_MS=4700 diagnose_scenario 2 long_wait
	check_findings 'map(select(.kind == "deadlock")) | length' 0
	check_findings '.[] | select(.kind == "unfinished_op") | .rank, .cause_rank' "0 1"
}

@test "a message finds its receive among very many" {
	FI_EFA_RX_SIZE=2048 diagnose_scenario 2 many_receives
	first_finding_is no_progress 0
}

@test "the wrong tag between two NICs of one node, through shared memory" {
	EFA_SOFT_NODE=one EFA_SOFT_CARDS=2 RANK_ENV_1=NIC_INDEX=1 diagnose_scenario 2 wrong_tag
	first_finding_is unmatched_message 1
	check_findings '.[0].nic' efa_soft_1
	same "$(efa_trace query trace --format csv 'SELECT DISTINCT protocol FROM messages' | tail -n +2)" shm
}

@test "a long wait with sleeps between polls writes few wait_gap events, including the gap that delayed its message" {
	HANG_MS=20000 diagnose_scenario 2 sleepy_wait
	babeltrace2 trace >events
	receiver=$(grep 'op_recv: .* tag = 0x2A,' events | grep -o 'vpid = [0-9]*,')
	# The events from the receive until its packet. Up to 100 ms pass before the plug-in treats
	# the polling as a long wait.
	grep -F "$receiver" events | sed -n '/op_recv: .* tag = 0x2A,/,/packet_recv: .* tag = 0x2A/p' >waiting
	(($(grep -c wait_gap waiting) <= 100 + 100000 / 200))
	contains "$(tail -n 2 waiting | head -n 1)" wait_gap
	contains "$(tail -n 1 waiting)" packet_recv
}
