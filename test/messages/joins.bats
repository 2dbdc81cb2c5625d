# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks each join of a send and a receive against the serial number in the payload.
# Runs on each libfabric.

load common

setup_file() {
	mpicc -O1 -o "$BATS_FILE_TMPDIR/serial_mpi" "$SOURCE/test/messages/serial_mpi.c"
}

@test "with packets, every message is joined, exact and right, also when the NIC reorders and loses" {
	EFA_SOFT_FAULTS=reorder=300us,loss=1% record_ranks 3
	load_truth
	all_are_right
	each_has_its_protocol_and_phases
	same "$(sql 'SELECT group_concat(protocol) FROM (SELECT DISTINCT protocol FROM checked ORDER BY 1)')" eager,longcts,longread,medium,write
	same "$(report '"\(.messages) \(.bytes) \(.unjoined_sends) \(.unjoined_receives)"')" \
		"$(sql "SELECT count(*), sum(bytes), 0, 0 FROM log WHERE side = 'send'")"
	(($(report .unexpected) > 0))
}

@test "identical messages from any source are all joined, on a NIC without RDMA" {
	UNDIRECTED=1 STYLES=0x12 FIXED_SIZE=64 EFA_SOFT_RDMA=none EFA_SOFT_FAULTS=reorder=100us record_ranks 3
	load_truth
	all_are_right
	each_has_its_protocol_and_phases
}

@test "writes with immediate data are all joined when endpoints share a CQ, as NCCL's do" {
	SHARED=1 STYLES=0x90 ROUNDS=15 record_ranks 3
	load_truth
	all_are_right
	each_has_its_protocol_and_phases
}

@test "identical messages are counted as ambiguous where libfabric's choice cannot be known" {
	STYLES=0x3f FIXED_SIZE=64 EFA_SOFT_FAULTS=reorder=100us record_ranks 3
	load_truth
	none_is_wrong
	same "$(report '"\(.unjoined_sends_by_cause.ambiguous) \(.unjoined_receives)"')" "$((SENDS - JOINED)) $((SENDS - JOINED))"
	((JOINED > SENDS / 2))
}

@test "identical multi-packet messages in one buffer are ambiguous, since they complete in any order" {
	STYLES=0x40 FIXED_SIZE=20000 ROUNDS=10 EFA_SOFT_FAULTS=reorder=1ms record_ranks 2
	same "$(report '"\(.messages + .unjoined_sends_by_cause.ambiguous) \(.messages + .unjoined_receives_by_cause.ambiguous) \(.messages < 80)"')" "160 160 true"

	# Messages of one packet are not ambiguous.
	STYLES=0x40 FIXED_SIZE=64 ROUNDS=10 EFA_SOFT_FAULTS=reorder=1ms record_ranks 2
	load_truth
	all_are_right
}

@test "a receive that waits for one peer throughout does not block the joins of receives from any source" {
	IDLE_RECEIVE=1 STYLES=0x2 BANDS=4 ROUNDS=10 record_ranks 3
	load_truth
	all_are_right
}

@test "after --delay, messages that arrived earlier are not mistaken for later ones" {
	BACKLOG=20 DELAY=1500000 ROUNDS=41 record_ranks 2 --delay 1s
	load_truth
	none_is_wrong
	same "$(report '.messages + .unjoined_receives')" 41
	# Joins resume once the receiver is seen to wait, which it must for the last 20 messages.
	((JOINED >= 15))
}

@test "without packets, none is joined wrongly, and no phase is claimed" {
	EFA_SOFT_FAULTS=reorder=300us record_ranks 3 --level ops
	load_truth
	none_is_wrong
	((JOINED > SENDS * 95 / 100))
	same "$(sql "SELECT DISTINCT basis, queued_ns || wire_ns || unmatched_ns || transfer_ns FROM checked")" "inferred "

	FIXED_SIZE=64 STYLES=0xbf EFA_SOFT_FAULTS=reorder=300us record_ranks 3 --level ops
	load_truth
	none_is_wrong
	same "$(report '"\(.unjoined_sends_by_cause.ambiguous) \(.unjoined_receives)"')" "$((SENDS - JOINED)) $((SENDS - JOINED))"
	((JOINED > SENDS / 3 && JOINED < SENDS))
}

@test "messages through shared memory are joined, beside those that cross the NIC" {
	RANK_ENV_0=EFA_SOFT_NODE=a RANK_ENV_1=EFA_SOFT_NODE=a STYLES=0x1f record_ranks 3
	load_truth
	none_is_wrong
	((JOINED > SENDS * 98 / 100))
	same "$(sql "SELECT DISTINCT src_rank + dst_rank = 1, protocol = 'shm', basis FROM checked ORDER BY 1")" $'0 0 exact\n1 1 inferred'

	EFA_SOFT_NODE=a FI_EFA_ENABLE_SHM_TRANSFER=0 STYLES=0x1f ROUNDS=10 record_ranks 2
	load_truth
	all_are_right
	each_has_its_protocol_and_phases
}

@test "lost events cause no wrong join, and later messages are joined again" {
	for level in packets ops; do
		FIXED_SIZE=64 STYLES=0x9f ROUNDS=600 EFA_SOFT_FAULTS=reorder=20us record_ranks 2 --level "$level" --buffer 256K
		for seed in 1 2 3; do
			export TRACE=holed
			rm -rf holed
			cp -r trace holed
			"$SOURCE/test/messages/drop-packets" "$seed" 6 holed
			load_truth
			none_is_wrong
			(($(report .unjoined_receives_by_cause.lost) > 0))
			((JOINED > SENDS / 500))
			[[ $level == ops ]] || ((JOINED > SENDS / 5))
			contains "$(efa_trace report holed)" "events that the tracer lost"
		done
	done
}

@test "a snapshot that begins during traffic, or an unrecorded rank, causes no wrong join" {
	FIXED_SIZE=64 STYLES=0x1f ROUNDS=600 EFA_SOFT_FAULTS=reorder=20us STATUS=1 record_ranks 2 --flight --buffer 256K
	load_truth
	none_is_wrong
	((JOINED > 10 && JOINED < SENDS / 2))

	FIXED_SIZE=64 STYLES=0x1f record_ranks 3 --ranks 0,1 --level ops
	load_truth
	none_is_wrong
	# If each receive names its source, every message between the two recorded ranks is joined.
	FIXED_SIZE=64 STYLES=0x5 record_ranks 3 --ranks 0,1 --level ops
	load_truth
	none_is_wrong
	same "$JOINED" "$(cut -d, -f3 logs/[01].log | sort | uniq -d | wc -l)"
	FIXED_SIZE=64 STYLES=0x1f record_ranks 3 --ranks 0,1
	load_truth
	none_is_wrong
	((JOINED > SENDS / 5))
	(($(report .unjoined_sends_by_cause.untraced) > 0))
	contains "$(efa_trace report trace)" "1 of the job's 3 ranks"
}

@test "each of the client's scenarios is joined whole: peeks, truncation, threads, counters and stripes" {
	for scenario in messages matching counters rma stripes reopen; do
		rm -rf trace "$CALL_LOG"
		EFA_SOFT_CARDS=2 record --strict -o trace -- "$CLIENT" "$scenario" "$CALL_LOG" >/dev/null
		same "$scenario $(report '"\(.exact) \(.unjoined_sends) \(.unjoined_receives)"')" \
			"$scenario $(grep -cE ' (send|remote_write) ' "$CALL_LOG") 0 0"
		same "$(report '.ops.send')" "$(grep -c ' send ' "$CALL_LOG" || true)"
	done
	rm -rf trace "$CALL_LOG"
	record --strict -o trace -- "$CLIENT" threads "$CALL_LOG" >/dev/null
	same "$(report '"\(.messages + .unjoined_sends) \(.unfinished.send) \(.unfinished.recv)"')" "$(grep -c ' send ' "$CALL_LOG") 0 0"
	(($(report '.messages > .unjoined_sends | if . then 1 else 0 end')))
}

@test "the messages of the providers tcp and shm are all joined, by inference" {
	for provider in tcp shm; do
		rm -rf trace "$CALL_LOG"
		record --strict -o trace -- "$CLIENT" -p "$provider" messages "$CALL_LOG" >/dev/null
		same "$provider $(report '"\(.inferred) \(.unjoined_sends) \(.unjoined_receives)"')" "$provider $(grep -c ' send ' "$CALL_LOG") 0 0"
	done
}

@test "efa-direct has no headers and no order, but its messages still have phases" {
	use_libfabric2
	DIRECT=1 BANDS=4 STYLES=0x90 EFA_SOFT_FAULTS=reorder=100us record_ranks 3
	load_truth
	none_is_wrong
	((JOINED > SENDS * 95 / 100))
	same "$(sql "SELECT DISTINCT protocol, basis, wire_ns != '' FROM checked ORDER BY 1")" $'direct inferred 1\nwrite exact 1'

	DIRECT=1 FIXED_SIZE=64 STYLES=0x10 EFA_SOFT_FAULTS=reorder=100us record_ranks 2
	load_truth
	none_is_wrong
	same "$(report .unjoined_sends_by_cause.ambiguous)" $((SENDS - JOINED))
}

@test "Open MPI with 4 ranks" {
	check_mpi 4 packets
	check_mpi 4 ops
}

@test "Open MPI with 8 ranks" {
	check_mpi 8 packets
	check_mpi 8 ops
}
