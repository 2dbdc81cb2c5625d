#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the trace of each kind of operation against the call log of test/client.
# Runs on each libfabric.

load common

@test "every variant of send and receive, by every protocol, with no payload in the trace" {
	check_scenario messages
	local types by_reading=()
	! nic_can read || by_reading=(LONGREAD_TAGRTM EOR)
	types=$(events 'packet_recv.*' type | sort -u | paste -sd' ')
	for type in EAGER_MSGRTM EAGER_TAGRTM DC_EAGER_TAGRTM MEDIUM_MSGRTM DC_MEDIUM_TAGRTM \
		LONGCTS_TAGRTM CTS CTSDATA RECEIPT HANDSHAKE "${by_reading[@]}"; do
		contains " $types " " $type "
	done
	# The receives ignore the tag's low byte, so only the packet and the completion have the
	# whole tag.
	same "$(events 'packet_recv.*' 'type=.*TAGRTM' tag | sort -u)" \
		"$(awk '$2 == "send" && $7 != "0x0" { print $7 }' "$CALL_LOG" | sort -u)"
	same "$(events op_end 'flags=0x.*[57]' tag | sort)" \
		"$(awk '$2 == "send" && $7 != "0x0" { print $7 }' "$CALL_LOG" | sort)"
	run -1 grep -rl SECRET "$TRACE"
}

@test "a send that posts hundreds of packets in its own call" {
	FI_EFA_INTER_MAX_MEDIUM_MESSAGE_SIZE=4000000 FI_EFA_INTER_MIN_READ_MESSAGE_SIZE=8000000 \
		check_scenario messages
	# 2 MiB are over 234 packets.
	local op
	op=$(events op_send len=2097152 op | head -n 1)
	(($(count packet_send "op=$op" type=MEDIUM_MSGRTM) > 234))
}

@test "every variant of read and write" {
	check_scenario rma
	# The device performs the reads. Depending on libfabric's release, the writes are the
	# device's or emulated by the provider.
	! nic_can read || (($(count packet_read) >= 9))
	same "$(events op_remote_write data | count_equal_lines)" "4 0xBEEF"
}

@test "reads and writes on a NIC without RDMA" {
	use_no_rdma
	check_scenario rma
	same "$(count 'packet_(read|write)')" 0
	same "$(count 'packet_recv.*' 'type=(SHORT|LONGCTS)_RTR')" 9
}

@test "every variant of the atomics" {
	check_scenario atomics
	same "$(events 'packet_recv.*' 'type=.*RTA' type | count_equal_lines)" \
		"3 COMPARE_RTA,3 FETCH_RTA,4 WRITE_RTA"
}

@test "peek, claim, discard, multi-receive, cancel, truncation and FI_MORE" {
	broken_in 1.22 "crashes on FI_OPT_MIN_MULTI_RECV before fi_enable()"
	check_scenario matching
	contains "$(<traced)" "cancelled: Operation canceled"
	same "$(events op_error status=265 overflow)" 20
}

@test "selective completion, and a counter" {
	check_scenario counters
	same "$(count op_send flags=0x4010)" 6
	local counter
	counter=$(events op_counter what=reached value=9 counter)
	same "$(count setup_endpoint "counters=. $counter, 0, 0, 0, 0, 0 .")" 1
	same "$(count op_counter "counter=$counter" what=read value=9)" 1
}

@test "the context, msg and data formats of a completion queue" {
	local format names=([1]=context [2]=msg [3]=data)
	for format in 1 2 3; do
		check_scenario -q $format -l messages
		same "$(events setup_queue format | count_equal_lines)" "2 ${names[format]}"
	done
}

@test "fi_cq_readfrom gives a receive its peer" {
	check_scenario -r messages
	same "$(events op_end peer | sort -u)" 0
}

@test "writes with immediate data, striped over two NICs" {
	use_two_nics
	check_scenario stripes
	same "$(events op_write ep | sort | uniq -c | awk '{ print $1 }' | count_equal_lines)" "2 20"
	same "$(events op_remote_write ep | sort | uniq -c | awk '{ print $1 }' | count_equal_lines)" "2 20"
	same "$(events setup_card card name | count_equal_lines)" "2 0 $(nic_name 0),2 1 $(nic_name 1)"
	same "$(events packet_done ep | sort -u | wc -l)" 4
}

@test "endpoints that open and close in a loop each have an ID of their own" {
	broken_in 1.22 "gives no buffers to an endpoint that joins a queue late"
	check_scenario reopen
	same "$(events setup_endpoint ep | sort -u | wc -l)" 40
	[[ -n ${ON_NIC-} ]] || same "$(events setup_qp qpn | sort -u)" 0
}

check_fork() {
	needs_soft "a child would use the device that its parent opened"
	check_scenario fork
	same "$(events setup_process vpid | sort -u | wc -l)" 4
	same "$(events setup_process vpid)" "$(events setup_process pid)"
}

@test "a forked child's events carry its own pid" {
	check_fork
}

@test "a forked child's events carry its own pid with LTTng's helpers preloaded too" {
	JOB_PRELOAD="liblttng-ust-fork.so.1 liblttng-ust-fd.so.1" check_fork
}

@test "traffic within a node goes over shm, and each message shows once" {
	use_shm
	check_scenario messages
	same "$(count 'packet_send.*' 'type=.*RTM')" 0
	same "$(events setup_domain provider | count_equal_lines)" "2 efa"
}

@test "packets that the NIC delays, reorders and loses" {
	needs_soft "it injects faults"
	EFA_SOFT_FAULTS=reorder=2ms,loss=10% check_scenario messages
}

@test "a filter on a field keeps the events that pass it" {
	start_session efa:op_send,efa:op_recv,efa:op_end --filter 'tag == 7'
	client run threads
	stop_session
	same "$(events '.*' event tag | count_equal_lines)" "800 op_end 0x7,400 op_recv 0x7,400 op_send 0x7"
}
