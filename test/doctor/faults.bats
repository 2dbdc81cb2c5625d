# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs on each libfabric, since each has its own error codes and handles a full queue differently.
# Jobs in which something fails.

load common

@test "a peer that never answers" {
	EFA_SOFT_FAULTS=timeout=100ms RANK_ENV_1=EFA_SOFT_FAULTS=unreachable HANG_MS=1000 diagnose_hang 2 ping_pong
	first_finding_is peer_unreachable 1
	check_findings '.[0] | .basis, .cause, .peer_rank' "measured network 0"
	first_finding_says "Rank 1 never answered rank 0*The application read the error*security group"
}

@test "a peer that stops answering" {
	EFA_SOFT_FAULTS=timeout=100ms RANK_ENV_1=EFA_SOFT_FAULTS=silent_after=20 HANG_MS=1000 diagnose_hang 2 ping_pong
	first_finding_is peer_lost 1
	check_findings '.[0] | .basis, .cause' "measured network"
}

@test "a peer that stops answering, where the job ends before the NIC times out" {
	EFA_SOFT_FAULTS=timeout=100s RANK_ENV_1="EFA_SOFT_FAULTS=silent_after=20,timeout=100s HANG_MS=1200" diagnose_scenario 2 ping_pong
	first_finding_is peer_lost 1
	check_findings '.[0].basis' inferred
	check_findings 'map(select(.kind == "deadlock")) | length' 0
}

@test "an error that the application reads" {
	diagnose_hang 2 truncation
	first_finding_is completion_error 1
	first_finding_says "longer than the buffer*The application read the error."
}

@test "an error that the application never reads" {
	UNREAD=1 diagnose_hang 2 wrong_key
	first_finding_is completion_error 0
	first_finding_says "the remote address or key is not valid*vendor code 7. The application never read"
}

@test "an error for a peer that has died is blamed on that peer" {
	IDLE=9 HANG_MS=500 diagnose_scenario 2 send_to_dead_peer
	problems_are rank_exited:0 completion_error:1
}

@test "a handshake that never comes" {
	diagnose_hang 2 no_handshake
	first_finding_is backpressure 0
	first_finding_says "the handshake of rank 1 never came"
	# The resends fill the flight recorder, so its snapshot cannot show that the peer never
	# polled.
	unset "DIAGNOSES[1]"
	check_findings '.[1] | .kind, .rank' "no_progress 1"
}

@test "a receiver with no buffer left" {
	# Injects never count as a stall, so the first process to end triggers the snapshot. The
	# receiver must not end first, or its exit would be reported as the cause.
	RANK_ENV_1=HANG_MS=2000 diagnose_hang 2 no_buffers
	first_finding_is rnr_storm 1
	# A few RNR errors during start-up are normal, and the doctor may leave them out.
	all=$(babeltrace2 trace | grep -c 'packet_error.*vendor = 10 ')
	reported=$(jq -r '.findings[0].evidence | split(" ")[0]' findings.json)
	((reported <= all && reported > all * 9 / 10)) || fail "$reported of $all"
}

@test "a receiver that has buffers again is not blamed for a hang, even if the snapshot lacks the successful resend" {
	HANG_MS=2000 diagnose_scenario 2 late_buffers --flight --stall 1.2
	babeltrace2 trace/snapshot-1 >events
	grep -q 'packet_error.*vendor = 10 ' events
	find trace/snapshot-1 -name metadata -exec sed -i s/efa:packet_done/efa:packet_gone/ {} +
	diagnose trace/snapshot-1
	first_finding_is deadlock 0
}

@test "too many queue pairs" {
	RANK_ENV_1=EFA_SOFT_FAULTS=max_qp=4 HANG_MS=300 diagnose_hang 2 too_many
	first_finding_is setup_failed 1
	first_finding_says "fi_enable failed in rank 1*limit on queue pairs"
}

@test "too many registrations" {
	RANK_ENV_1=EFA_SOFT_FAULTS=max_mr=32 REGIONS=1 HANG_MS=300 diagnose_scenario 2 too_many
	first_finding_is setup_failed 1
	first_finding_says "fi_mr_reg failed in rank 1, for 4* KiB*locked memory*held $(babeltrace2 trace | grep -c "setup_region: .*vpid = $(jq .findings[0].pid findings.json),") registrations"
}
