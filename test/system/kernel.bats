# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The tables of a kernel trace.

load ../read/common
load common

STATES='SELECT tid, state, cpu, begin_ns, end_ns, syscall, preempted_by FROM thread_states ORDER BY tid, begin_ns'

@test "a thread goes through each state, and babeltrace2 reads the trace" {
	kernel_trace trace node <<-EOF
		100 0 lttng_statedump_process_state tid=7 pid=7 name=app status=5
		110 0 sched_waking tid=7
		115 0 sched_wakeup tid=7
		120 1 sched_switch next_tid=7 next_comm=app
		130 1 syscall_entry_read
		140 1 irq_softirq_entry vec=3
		145 1 irq_handler_entry irq=30 name=efa
		150 1 irq_handler_exit irq=30
		155 1 irq_softirq_exit vec=3
		160 1 sched_switch prev_tid=7 prev_state=256 next_tid=8 next_comm=other
		170 0 sched_switch next_tid=7
		180 0 syscall_exit_read
		190 0 compat_syscall_entry_close
		200 0 sched_switch prev_tid=7 prev_state=2
		210 1 irq_handler_entry irq=31
		9000000000 0 lttng_statedump_block_device
	EOF
	same "$(oracle trace | wc -l)" 16
	has_rows trace "$STATES" <<-EOF
		7,blocked,,100,110,,
		7,ready,,110,120,,
		7,running,1,120,130,,
		7,syscall,1,130,140,read,
		7,interrupted,1,140,155,read,
		7,syscall,1,155,160,read,
		7,preempted,1,160,170,read,8
		7,syscall,0,170,180,read,
		7,running,0,180,190,,
		7,syscall,0,190,200,close,
		7,blocked,0,200,9000000000,close,
		8,running,1,160,210,,
		8,interrupted,1,210,9000000000,,
	EOF
	has_rows trace 'SELECT * FROM interrupts ORDER BY begin_ns' <<-EOF
		node,1,soft,3,NET_RX,140,155,15
		node,1,hard,30,efa,145,150,5
		node,1,hard,31,,210,9000000000,8999999790
	EOF
	has_rows trace "$STATES" --begin @161 --end @162 <<<$'7,preempted,1,160,170,read,8\n8,running,1,160,210,,'
}

@test "prev_state means what it does in the trace's version of Linux" {
	local release state expected
	while read -r release state expected; do
		kernel_trace "$release-$state" node "$release" <<-EOF
			100 0 sched_switch prev_tid=7 prev_state=$state
			200 0 sched_wakeup tid=8
		EOF
		has_rows "$release-$state" 'SELECT state FROM thread_states' <<<"$expected"
	done <<-EOF
		3.2.0 512 preempted
		3.10.0 512 blocked
		3.10.0 1024 preempted
		3.10.0 64
		4.4.0 1026 blocked
		4.4.0 2048 preempted
		4.9.0 4096 preempted
		6.1.0 0 preempted
		6.1.0 16
		6.1.0 32
		6.1.0 64 blocked
		6.1.0 128 blocked
	EOF
}

@test "a reused ID is another thread, and each host has its own" {
	kernel_trace trace/a a <<-EOF
		100 0 sched_process_fork parent_tid=1 parent_pid=1 child_tid=7 child_pid=7 child_comm=sh
		110 0 sched_switch prev_tid=1 prev_comm=init prev_state=16 next_tid=7
		120 0 sched_process_exit tid=7 comm=ls
		130 0 sched_switch prev_tid=7 prev_state=32
		140 0 sched_process_free tid=7
		150 0 sched_process_fork parent_tid=2 parent_pid=2 child_tid=7 child_pid=2 child_comm=pool
		160 0 sched_switch next_tid=7
		170 0 sched_process_exec tid=2 old_tid=7
		180 0 sched_switch prev_tid=2 prev_comm=new prev_state=1
	EOF
	kernel_trace trace/b b <<-EOF
		105 0 sched_switch next_tid=7
		125 0 sched_switch prev_tid=7 prev_state=1
		300 0 lttng_statedump_process_state tid=7 pid=5 name=late status=5
	EOF
	has_rows trace 'SELECT host, pid, tid, thread, state, begin_ns, end_ns FROM thread_states ORDER BY 1, 6, 3' <<-EOF
		a,1,1,init,running,100,110
		a,7,7,ls,ready,100,110
		a,7,7,ls,running,110,130
		a,2,7,pool,ready,150,160
		a,2,7,pool,running,160,170
		a,2,2,new,running,170,180
		b,5,7,late,running,105,125
		b,5,7,late,blocked,125,300
	EOF
}

@test "no state spans lost events, or a switch that is missing" {
	kernel_trace trace node <<-EOF
		100 0 sched_switch next_tid=7
		100 1 sched_switch next_tid=9
		110 0 syscall_entry_read
		120 0 irq_handler_entry irq=1
		200 0 lost count=5
		210 0 irq_handler_exit irq=1
		220 0 sched_switch prev_tid=8 prev_state=1 next_tid=7
		230 0 sched_switch prev_tid=7 prev_state=16 next_tid=10
		240 0 sched_switch prev_tid=11 prev_state=16
	EOF
	has_rows trace "$STATES" 2>stderr.txt <<-EOF
		7,running,0,100,110,,
		7,running,0,220,230,,
		8,running,0,200,220,,
		8,blocked,0,220,240,,
		9,running,1,100,240,,
	EOF
	contains "$(<stderr.txt)" "lost 5 events"
	has_rows trace 'SELECT count(*) FROM interrupts' <<<0
}

@test "memory is charged to the thread that allocated it, and pages count only without objects" {
	local events='100 0 sched_switch next_tid=7
		110 0 kmem_mm_page_alloc page=0x1000 order=1
		120 0 kmem_kmalloc ptr=0xA0 bytes_req=50 bytes_alloc=64
		125 0 kmem_kmalloc ptr=0 bytes_alloc=64
		130 0 sched_switch prev_tid=7 next_tid=8
		140 0 kmem_kfree ptr=0xA0
		145 0 kmem_kfree ptr=0xB0
		150 0 kmem_cache_alloc_node ptr=0xA0 bytes_alloc=32
		160 0 irq_handler_entry
		170 0 kmem_kmalloc ptr=0xA0 bytes_alloc=16
		180 0 kmem_cache_free ptr=0xA0
		190 0 kmem_mm_page_free page=0x1000 order=1'
	kernel_trace trace/objects objects <<<"$events"
	grep -v ptr= <<<"$events" | kernel_trace trace/pages pages
	has_rows trace 'SELECT host, tid, time_ns, bytes FROM kernel_memory ORDER BY 1, 3, 4' <<-EOF
		objects,7,120,64
		objects,7,140,-64
		objects,8,150,32
		objects,8,170,-32
		objects,,170,16
		objects,,180,-16
		pages,7,110,8192
		pages,7,190,-8192
	EOF
}

@test "a disk's requests go from issue to completion, and belong to who queued them" {
	local sda=dev=$((8 << 20)) sdb=dev=$((8 << 20 | 16))
	kernel_trace trace node <<-EOF
		100 0 block_rq_insert $sda sector=64 nr_sector=8 tid=7 rwbs=33
		110 0 block_rq_issue $sda sector=64 nr_sector=8 tid=99 rwbs=33
		115 0 block_rq_issue $sdb sector=64 nr_sector=24 tid=8 rwbs=12
		120 1 block_rq_complete $sda sector=64 nr_sector=8 rwbs=33
		130 1 block_rq_complete $sdb sector=64 nr_sector=16 rwbs=12
		140 1 block_rq_complete $sdb sector=80 nr_sector=8 rwbs=12
		150 1 block_rq_complete $sda sector=1 nr_sector=1 rwbs=4
		160 1 block_rq_complete $sda sector=2 nr_sector=4096 rwbs=2
		170 1 block_rq_complete $sda rwbs=256
		180 0 block_rq_issue $sda sector=9 nr_sector=8 rwbs=4
		190 0 lttng_statedump_block_device $sda diskname=sda
		190 0 lttng_statedump_process_state tid=7 pid=6
	EOF
	has_rows trace 'SELECT * FROM disk_io ORDER BY end_ns' <<-EOF
		node,sda,6,7,write,64,4096,110,120
		node,"8,16",,8,read,64,8192,115,130
		node,"8,16",,8,read,80,4096,115,140
		node,sda,,,read,1,512,,150
	EOF
	efa_trace export trace -o trace.db
	same "$(sqlite3 trace.db 'SELECT sum(bytes) FROM disk_io')" 16896
}

@test "time that goes back, huge IDs and fields of the wrong type give no impossible rows" {
	mkdir trace
	"$BUILD/test/bin/write-trace" trace node <<-EOF
		100 4294967295 sched_switch next_tid=7
		200 4294967295 irq_handler_entry irq=-1
		150 4294967295 irq_handler_exit irq=-1
		300 4294967295 sched_process_fork parent_tid=8 parent_pid=8 child_tid=8 child_pid=8
		310 4294967295 kmem_kmalloc ptr=1 bytes_alloc=-1
		400 4294967295 sched_switch prev_tid=7 next_tid=-5
	EOF
	has_rows trace 'SELECT cpu, duration_ns FROM interrupts' <<<4294967295,0
	has_rows trace 'SELECT cpu, sum(duration_ns) FROM thread_states WHERE tid = 7' <<<4294967295,300
	has_rows trace 'SELECT count(*) FROM kernel_memory' <<<0
	sed -i 's/i _next_tid/c _next_tid[4]/; s/s _name/s _irq/; s/i _irq; s/i _other; s/' trace/metadata
	has_rows trace 'SELECT count(*) FROM interrupts UNION ALL SELECT count(*) FROM thread_states WHERE tid = 7' <<<$'0\n0'
}

@test "times before the clock's origin are kept" {
	kernel_trace trace node <<-EOF
		100 0 sched_switch next_tid=7
		300 0 sched_switch prev_tid=7 prev_state=1
		2000 0 sched_wakeup tid=7
	EOF
	sed -i 's/offset = 0;/offset = -1000;/' trace/metadata
	has_rows trace 'SELECT state, begin_ns, end_ns FROM thread_states' <<<$'running,-900,-700\nblocked,-700,1000'
}

@test "a count of lost events that falls and rises again is counted once" {
	kernel_trace trace node0 <<-END
		1000 0 lost count=100
		2000 0 lost count=-60
		3000 0 lost count=65
		4000 0 sched_wakeup tid=1
	END
	same "$("$BUILD/efa-trace" info trace --format json | jq .lost_events)" 105
}

@test "a name cannot steer the terminal, in ASCII or beyond it" {
	kernel_trace trace node <<<$'100 0 irq_handler_entry irq=1 name=\e[2J\xc2\x9b2J\xc2\xb5s\n200 0 irq_handler_exit irq=1'
	same "$(efa_trace query trace 'SELECT name FROM interrupts')" $'name\n\\e[2J\\xc2\\x9b2J\xc2\xb5s'
}
