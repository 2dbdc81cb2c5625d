#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Tests prov/efa/src/verbs with behaviour that a real NIC has and the software device lacks. See
# scenarios.c.

load ../trace/common

run_scenario() {
	start_session
	timeout 60 "$BUILD/test/bin/mock-nic" "$1"
	stop_session
}

# Like events(), but prints them on one line.
listed() {
	events "$@" | paste -sd,
}

@test "a send's header is read only from the provider's own buffer, within its length" {
	run_scenario gpu-sends
	same "$(listed packet_send len type msg_id)" \
		"108 EAGER_MSGRTM 1,200 none -1,300 none -1,8 none -1,0 none -1"
}

@test "a received header is read only after a successful receive into a known buffer" {
	run_scenario receives
	same "$(listed packet_recv qpn len msg_id)" "0 20 2,0 10 1,0 30 -1,0 40 -1,1 50 -1,1 50 -1"
	same "$(listed packet_error kind vendor)" "recv 6"
	same "$(listed packet_remote_write len data ah peer_qpn)" "100000 0x1 3 9,200000 0x2 3 9"
	same "$(count post_recv)" 7
}

@test "a PEER_ERROR packet has a msg_id only if its op_id is one" {
	run_scenario peer-errors
	same "$(listed packet_recv type msg_id)" "PEER_ERROR -1,PEER_ERROR 11,PEER_ERROR 12"
}

@test "each queue pair keeps its own functions, and a shared CQ is wrapped once" {
	run_scenario pointers
	same "$(listed packet_send qpn)" 0,1
	same "$(listed packet_done ep)" "$(events packet_send qpn=1 ep)"
	same "$(count handle_completion)" 1
}

@test "send completions that come out of order are matched to their posts, and no invalid field is read" {
	run_scenario reordered
	same "$(listed packet_send wr msg_id)" "1 10,2 11,3 12"
	same "$(listed packet_done wr)" 2
	same "$(listed packet_error wr msg_id ah peer_qpn vendor)" "3 12 3 9 13,1 10 3 9 15"
}

@test "a batch spans calls, and only the WRs that the NIC accepted are recorded" {
	run_scenario batches
	same "$(listed packet_send msg_id op)" "1 101,2 102,6 0,7 0"
	same "$(listed packet_send seq)" 1,2,3,4
}

@test "a call that posts hundreds of packets keeps them in order, and too many leave a gap" {
	run_scenario long-calls
	same "$(events packet_send op | uniq -c | xargs)" "200 101 8192 102 1 0"
	cmp <(events packet_send seq) <(seq 8392 && echo 8398)
}

@test "a poll that finds its CQ half wrapped waits until the wrapping is complete" {
	run_scenario half-wrapped
	same "$(count setup_qp)" 1
}

@test "a queue pair at the address of a closed NIC is not taken for that NIC" {
	run_scenario closed-nic
	same "$(events packet_send card qpn)" "1 5"
}

@test "32 NICs with the same queue pair and AH numbers stay apart" {
	run_scenario many-nics
	same "$(events setup_card card name software)" "$(seq 0 31 | sed 's/.*/& rdmap& 0/')"
	same "$(events packet_error card ep)" "$(events packet_send card ep)"
	same "$(events packet_error card)" "$(seq 0 31)"
}

@test "queues that are handed to a GPU are reported as untraced" {
	run_scenario gpu-starts-traffic
	same "$(events setup_untraced what)" "traffic that a GPU starts by itself"
}
