#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the joins under data path direct, where no post is seen, against the same truth as
# joins.bats. libfabric takes that path for the fabric efa from 2.4.
# shellcheck disable=SC2016 # The strings of jq and awk, and Perl's variables.

load common

on_direct_path() {
	use_libfabric2
	export EFA_SOFT_DATA_PATH=direct
}

query() {
	efa_trace query trace --format csv "$1" 2>/dev/null | tail -n +2 | paste -sd' '
}

# Checks that every message is right and exact, has its protocol, and has all phases but `queued`.
all_are_whole() {
	load_truth
	all_are_right
	each_has_its_protocol_and_phases
	same "$(sql "SELECT count(*) FROM checked WHERE queued_ns != ''")" 0
}

@test "every message is joined, exact and right, also when the NIC reorders and loses" {
	on_direct_path
	EFA_SOFT_FAULTS=reorder=300us,loss=1% record_ranks 3
	all_are_whole
	same "$(query 'SELECT DISTINCT packets FROM endpoints')" data_path_direct
	same "$(sql 'SELECT group_concat(protocol) FROM (SELECT DISTINCT protocol FROM checked ORDER BY 1)')" eager,longcts,longread,medium,write
	same "$(report '"\(.unjoined_sends) \(.unjoined_receives) \(.missed_completions) \(.missed_headers)"')" "0 0 0 0"
	same "$(report .packets)" "$(babeltrace2 trace | grep -cE 'packet_done|packet_error')"
	run -0 efa_trace report trace
	contains "$output" '`wire` includes `queued`'
	same "$(grep -cE '^(queued|wire) ' <<<"$output")" 1
}

@test "the headers that are received are those that a rank on verbs has sent" {
	on_direct_path
	RANK_ENV_0=FI_EFA_USE_DATA_PATH_DIRECT=0 EFA_SOFT_RDMA=none STYLES=0x1f ROUNDS=10 record_ranks 2
	load_truth
	all_are_right
	each_has_its_protocol_and_phases
	same "$(sql "SELECT DISTINCT src_rank, queued_ns = '' FROM checked ORDER BY 1")" $'0 0\n1 1'
	read_trace trace
	local direct
	direct=$(events setup_endpoint packets=data_path_direct ep)
	# A packet that met RNR is sent again, so equal packets count once.
	diff <(events packet_send type msg_id len | sort -u) <(events packet_recv "ep=$direct" type msg_id len | sort -u)
	diff <(events packet_send_ids type msg_id len send_id recv_id | sort -u) \
		<(events packet_recv_ids "ep=$direct" type msg_id len send_id recv_id | sort -u)
}

@test "messages within a node are joined, through shared memory and through the NIC" {
	on_direct_path
	RANK_ENV_0=EFA_SOFT_NODE=a RANK_ENV_1=EFA_SOFT_NODE=a STYLES=0x1f ROUNDS=15 record_ranks 3
	load_truth
	none_is_wrong
	((JOINED > SENDS * 95 / 100))
	same "$(sql "SELECT DISTINCT src_rank + dst_rank = 1, protocol = 'shm', basis FROM checked ORDER BY 1")" $'0 0 exact\n1 1 inferred'

	EFA_SOFT_NODE=a FI_EFA_ENABLE_SHM_TRANSFER=0 STYLES=0x9f ROUNDS=10 record_ranks 2
	all_are_whole
}

@test "joins are exact again after lost events, and after --delay" {
	on_direct_path
	FIXED_SIZE=64 STYLES=0x9f ROUNDS=600 EFA_SOFT_FAULTS=reorder=20us record_ranks 2 --buffer 256K
	"$SOURCE/test/messages/drop-packets" 1 6 trace
	load_truth
	none_is_wrong
	((JOINED > SENDS / 5 && JOINED < SENDS))

	BACKLOG=20 DELAY=1500000 ROUNDS=41 record_ranks 2 --delay 1s
	load_truth
	none_is_wrong
	((JOINED >= 15))
	same "$(sql 'SELECT DISTINCT basis, protocol FROM checked') $(report .missed_headers)" "exact eager 0"
}

@test "a write on efa-direct has its sender, although its completion names none" {
	on_direct_path
	DIRECT=1 BANDS=4 STYLES=0x90 EFA_SOFT_FAULTS=reorder=100us record_ranks 3
	load_truth
	none_is_wrong
	((JOINED > SENDS * 95 / 100))
	same "$(sql "SELECT DISTINCT protocol, basis, wire_ns != '' FROM checked ORDER BY 1")" $'direct inferred 1\nwrite exact 1'
	same "$(query "SELECT rank, peer_rank, count(*) FROM packets WHERE direction = 'recv' AND type = 'RDMA_WRITE' GROUP BY 1, 2")" \
		"$(sql "SELECT dst_rank || ',' || src_rank || ',' || count(*) FROM checked WHERE protocol = 'write' GROUP BY dst_rank, src_rank" | paste -sd' ')"
	same "$(sql "SELECT count(*) FROM checked WHERE protocol = 'write'")" "$(babeltrace2 trace | grep -c efa:op_write)"
}

@test "Open MPI" {
	on_direct_path
	mpicc -O1 -o "$BATS_FILE_TMPDIR/serial_mpi" "$SOURCE/test/messages/serial_mpi.c"
	check_mpi 4 packets
	same "$(query 'SELECT DISTINCT packets FROM endpoints')" data_path_direct
}

@test "a packet that a blocking read polls has the time of that poll, and not of the read's return" {
	on_direct_path
	BLOCKED=1 DELAY=400000 ROUNDS=3 RANK_ENV_0=EFA_SOFT_FAULTS=delay=30ms record_ranks 2
	same "$(query 'SELECT count(*), min(wire_ns) BETWEEN 30e6 AND 200e6, max(unmatched_ns) > 200e6 FROM messages')" 3,1,1
}

@test "with few receive buffers, the headers that are missed are reported, and no join is wrong" {
	on_direct_path
	FI_EFA_RX_SIZE=4 FIXED_SIZE=64 STYLES=0x1f ROUNDS=100 record_ranks 2
	load_truth
	none_is_wrong
	local missed
	missed=$(babeltrace2 trace | grep -c 'packet_missed.*headers')
	same "$(report .missed_headers)" "$missed"
	contains "$(efa_trace report trace)" "of $missed packet"
	contains "$(efa_trace doctor trace)" "missed $missed "
}

@test "if the provider's structs cannot be read, joins are inferred, and the report says why" {
	on_direct_path
	export DENY=structs
	RANK_ENV_0=LD_PRELOAD="$(sanitizer_runtime):$BUILD/test/trace/.libs/direct_path.so" \
		STYLES=0x85 ROUNDS=15 record_ranks 2
	load_truth
	all_are_right
	same "$(sql "SELECT DISTINCT protocol, basis FROM checked ORDER BY 1")" $' inferred\nwrite exact'
	same "$(babeltrace2 trace | grep -c 'setup_endpoint.*data_path_direct_no_headers')" 1
	contains "$(efa_trace report trace)" "this libfabric's data path direct is not known"
}

# The device's thread often preempts a process here. The test moves each `time` back by 1.1 ms.
@test "an endpoint whose setup event was delayed still counts as recorded from its start" {
	on_direct_path
	SHARED=1 STYLES=0x90 ROUNDS=15 record_ranks 2
	"$BUILD/test/bin/list-offsets" trace | awk -F '\t' '$5 == "efa:setup_endpoint" && $6 == "time"' |
		perl -F'\t' -e 'open my $file, "+<", $F[0] or die; seek $file, $F[1], 0; read $file, my $time, 8;
			seek $file, $F[1], 0; print $file pack "Q<", unpack("Q<", $time) - 1100000'
	all_are_whole
}
