#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records the traces that test/soak/damage damages, into the directory INPUTS. Together they have
# every kind of event. test/run runs this file, to keep it away from any other LTTng daemon.

load "$SOURCE/test/doctor/common"
load "$SOURCE/test/system/common"

# keep NAME [DIRECTORY]
keep() {
	mv "${2:-trace}" "$INPUTS/$1"
}

@test "messages of each protocol, on hosts of their own where that is allowed" {
	if unshare --uts --net true 2>/dev/null; then export HOSTS=1; fi
	ROUNDS=8 EFA_SOFT_FAULTS=reorder=300us,loss=1% record_ranks 3
	keep packets
	ROUNDS=12 record_ranks 3 --level ops
	keep ops
	ROUNDS=12 record_ranks 3 --level counters
	keep counters
}

@test "each kind of call" {
	local scenario
	for scenario in matching rma atomics reopen; do
		EFA_SOFT_RDMA=none record -o "$INPUTS/$scenario" -- "$CLIENT" "$scenario" "$CALL_LOG" >/dev/null
	done
	EFA_SOFT_NODE=one record -o "$INPUTS/shm" -- "$CLIENT" matching "$CALL_LOG" >/dev/null
	record -o "$INPUTS/threads" --level ops -- "$CLIENT" threads "$CALL_LOG"
}

@test "jobs that hang or fail, whole and as a snapshot" {
	diagnose_hang 3 cycle
	keep cycle
	keep cycle-snapshot flight/trace
	EFA_SOFT_FAULTS=timeout=100ms RANK_ENV_1=EFA_SOFT_FAULTS=silent_after=20 HANG_MS=600 diagnose_scenario 2 ping_pong
	keep silence
	RANK_ENV_1=EFA_SOFT_FAULTS=max_qp=4 HANG_MS=300 diagnose_scenario 2 too_many
	keep too-many
	RANK_ENV_0=FI_EFA_TX_SIZE=64 HANG_MS=600 diagnose_scenario 2 spin
	keep spin
	RANK_ENV_0=FI_EFA_TX_SIZE=64 HANG_MS=600 diagnose_scenario 2 spin --level counters
	keep spin-counters
	HANG_MS=600 diagnose_scenario 2 error_then_cycle --level counters --flight --stall 0.3
	keep error-counters
}

@test "a job with a straggler, and clocks that differ" {
	"$BUILD/bench/bin/generate" "$INPUTS/straggler" --pattern ring --ranks 6 --hosts 3 --rounds 40 \
		--straggler 2 --skew 3000000
}

@test "calls of functions" {
	record_nested "$INPUTS/../nested"
	keep calls "$INPUTS/../nested"
}

@test "a kernel" {
	local round
	for ((round = 0; round < 30; round++)); do
		awk -v start=$((1000000 * round)) -v cpu=$((round % 3)) '{ print start + 1000 * NR, cpu, $0 }' <<-EOF
			lttng_statedump_process_state tid=$((7 + round % 4)) pid=7 name=app status=5
			lttng_statedump_process_pid_ns tid=$((7 + round % 4)) vtid=$((1 + round % 4)) vpid=1 ns_level=1
			lttng_statedump_block_device dev=8 diskname=sda
			sched_waking tid=$((7 + round % 4))
			sched_switch next_tid=$((7 + round % 4)) next_comm=app
			lttng_ust_cyg_profile:func_entry vpid=7 vtid=$((7 + round % 4)) addr=4096
			syscall_entry_read fd=3
			kmem_kmalloc ptr=$((4096 + 64 * round)) bytes_alloc=64
			kmem_mm_page_alloc pfn=$round order=2
			block_rq_insert dev=8 sector=$((8 * round)) nr_sector=8 bytes=4096 tid=7
			block_rq_issue dev=8 sector=$((8 * round)) nr_sector=8 bytes=4096 tid=7
			irq_softirq_entry vec=3
			irq_handler_entry irq=30 name=efa
			block_rq_complete dev=8 sector=$((8 * round)) nr_sector=8
			irq_handler_exit irq=30
			irq_softirq_exit vec=3
			kmem_kfree ptr=$((4032 + 64 * round))
			kmem_mm_page_free pfn=$((round / 2)) order=2
			syscall_exit_read
			lttng_ust_cyg_profile:func_exit vpid=7 vtid=$((7 + round % 4)) addr=4096
			sched_process_fork parent_tid=7 parent_pid=7 child_tid=$((100 + round)) child_pid=$((100 + round))
			sched_switch prev_tid=$((7 + round % 4)) prev_state=$((round % 3)) next_tid=$((100 + round))
			sched_process_exec filename=/bin/true tid=$((100 + round)) old_tid=$((100 + round))
			sched_process_exit tid=$((100 + round))
			sched_switch prev_tid=$((100 + round)) prev_state=16
			sched_process_free tid=$((100 + round))
		EOF
	done | kernel_trace "$INPUTS/kernel" node
}
