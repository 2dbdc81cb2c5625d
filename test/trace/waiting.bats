#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Spins on -FI_EAGAIN, gaps in polling, and error completions.
# Runs on each libfabric.

load common

@test "a spin on -FI_EAGAIN is one summary, and so is a gap in polling" {
	start_session
	run -0 client run waits
	stop_session
	[[ $output =~ refused\ ([0-9]+) ]]
	local refused=${BASH_REMATCH[1]} sender sleeper
	sender=$(events op_send_inject vpid | sort -u)
	same "$(($(events wait_busy "vpid=$sender" ongoing=0 kind=send peer=0 calls | paste -sd+)))" \
		"$refused"
	(($(count wait_busy) < refused / 50))

	# The other process slept for 200 ms.
	sleeper=$(events setup_process pid | grep -vx "$sender")
	(($(events wait_gap "vpid=$sleeper" duration | sort -n | tail -n 1) >= 200000000))
}

@test "receiver-not-ready shows as an error, and then a resend of the same message" {
	needs_nic_that_can rnr
	start_session
	FI_EFA_RX_SIZE=64 client run waits
	stop_session
	trace_is_sound
	local message
	message=$(events packet_error vendor=10 type=EAGER_MSGRTM msg_id | tail -n 1)
	[[ -n $message ]]
	same "$(count packet_send "msg_id=$message")" $(($(count packet_error "msg_id=$message") + 1))
	same "$(count packet_recv "msg_id=$message")" 1
}

# first_error SCENARIO VENDOR
first_error() {
	start_session
	client run "$1" >output
	stop_session
	trace_matches_call_log
	same "$(events packet_error kind=send vendor | grep -vx 10 | head -n 1)" "$2"
	# libfabric 2 gives some of the NIC's codes numbers of its own.
	same "$(events op_error kind vendor | head -n 1)" "send $(sed -n 's/.*vendor status //p' output)"
}

@test "a peer that never answers" {
	needs_soft "it injects faults"
	EFA_SOFT_FAULTS=timeout=50ms PEER_FAULTS=unreachable first_error unreachable 15
}

@test "a peer that stops answering" {
	needs_soft "it injects faults"
	EFA_SOFT_FAULTS=timeout=50ms PEER_FAULTS=silent_after=4 first_error silenced 13
}

@test "a peer that is killed" {
	first_error killed 9
}
