#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Tests prov/efa/src/direct on rings whose every step is scripted. In all of them, the send queue and
# the doorbells fault on any access, and the other rings on a write. See ring_scenarios.c.

load ../trace/common

# The values of the field `packets`.
FOLLOWED=5 NO_HEADERS=6

# run_scenario PACKETS SCENARIO [LAYOUT]
run_scenario() {
	start_session
	timeout 60 "$BUILD/test/bin/mock-rings" "${@:2}" >output
	stop_session
	same "$(head -n 1 output)" "$1"
}

listed() {
	events "$@" | paste -sd,
}

# packets_are NUMBER...: checks the received packets. Packet N has the msg_id N, and 8 + N bytes.
packets_are() {
	same "$(listed packet_recv msg_id len)" "$(printf '%s\n' "$@" | awk '{ print $1, $1 + 8 }' | paste -sd,)"
}

@test "every completion has its status, source, length and immediate data, whatever the provider's layout" {
	for layout in "$FOLLOWED known" "$NO_HEADERS other-cq"; do
		run_scenario "${layout% *}" completions "${layout#* }"
		same "$(listed packet_done wr kind)" "0 send,0 read,0 write"
		# IBV_WC_RNR_RETRY_EXC_ERR, IBV_WC_GENERAL_ERR and IBV_WC_LOC_LEN_ERR.
		same "$(listed packet_error kind status vendor ah)" "send 13 10 65535,write 21 200 65535,recv 1 6 65535"
		same "$(listed packet_recv len type ah peer_qpn)" "300 none 65535 9"
		same "$(listed packet_source peer_qpn qkey)" "9 0xFFFFFFFF"
		same "$(listed packet_remote_write len ah peer_qpn data)" "131073 3 9 0x12345678"
		same "$(count packet_missed) $(count 'handle_.*')" "0 0"
	done
}

@test "a packet has no event until the provider has polled it" {
	run_scenario $FOLLOWED unpolled
	packets_are 0 1
}

@test "each packet has its own header, while the rings wrap and packets complete out of order" {
	run_scenario $FOLLOWED many-packets
	packets_are {0..3999}
	same "$(count packet_remote_write) $(count packet_missed)" "2666 0"
}

@test "headers are right when the NIC reuses each buffer as soon as it is posted" {
	run_scenario $FOLLOWED flood
	packets_are {0..563}
	same "$(count packet_missed)" 0
}

@test "a header that the NIC may have written over is counted as missed" {
	run_scenario $FOLLOWED overwritten
	same "$(listed packet_recv msg_id len type)" "0 8 EAGER_MSGRTM,-1 9 none,2 10 EAGER_MSGRTM"
	same "$(listed packet_missed seq what count)" "3 headers 1"
}

@test "a buffer that is not the provider's own is not read" {
	run_scenario $FOLLOWED gpu-buffer
	same "$(listed packet_recv len type) $(listed packet_missed what count)" "100 none headers 1"
}

@test "a lap is counted once, told to each endpoint of the CQ, and ends with the call" {
	run_scenario $FOLLOWED lap
	packets_are {0..9} {310..319}
	same "$(events packet_missed what count | sort | paste -sd,)" "completions 0,completions 300"
	same "$(events packet_missed ep | sort)" "$(events setup_qp ep | sort)"
	same "$("$BUILD/efa-trace" report "$TRACE" --format json | jq .missed_completions)" 300
}

@test "with an unknown layout, completions go on without headers, and a lap is still counted" {
	for layout in other-cq other-rq; do
		run_scenario $NO_HEADERS lap $layout
		same "$(listed packet_recv len)" "$(seq -s, 8 17),$(seq -s, 318 327)"
		same "$(count packet_recv type=none)" 20
		same "$(events packet_missed what count | sort | paste -sd,)" "completions 0,completions 300"
	done
}

@test "the entries of a destroyed QP are skipped, and not given to the next QP with its number" {
	run_scenario $FOLLOWED destroyed
	packets_are 0 1 10 20
	same "$(events packet_recv ep | uniq)" "$(events setup_qp ep)"
	same "$(count packet_missed)" 0
}

@test "a read of either CQ of an RDM endpoint follows both, and a closed CQ is not touched" {
	run_scenario $FOLLOWED two-cqs
	packets_are 5
	same "$(listed packet_done seq)" 2
}

@test "sends are numbered for each peer, without refused ones, and only bounded where calls overlap" {
	run_scenario $FOLLOWED numbering
	same "$(tail -n 1 output)" "exact 0,exact 0,at_least 1,exact 1,at_least 1,exact 3,exact 0,none -1,"
}
