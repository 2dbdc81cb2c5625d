# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The pages of traces that are not of EFA, and what the command refuses.

load ../read/common
load common

FUNCTIONS="Flame chart,Flame graph,Functions,Events,Counts"

@test "a program built with -finstrument-functions" {
	record_nested trace 2>/dev/null
	page trace
	VIEWS=$FUNCTIONS page_passes everyView flameChart flameGraph functionTable
	grep -q '"middle","nested",11,' page.html

	# A call that extends beyond the page's range of time counts in full.
	begin=$(rows trace 'SELECT begin_ns FROM calls ORDER BY self_ns DESC LIMIT 1')
	range=(--begin "@$((begin + 1))" --end "@$((begin + 2))")
	page trace "${range[@]}"
	same "$(in_page '[.profile.functions.rows[][5]] | add')" "$(rows trace 'SELECT sum(self_ns) FROM calls' "${range[@]}")"
}

@test "functions whose binary is missing" {
	record_nested trace 2>/dev/null
	rm -r trace.bin
	page trace
	run -1 grep -q '"middle"' page.html
	VIEWS=$FUNCTIONS page_passes everyView flameChart flameGraph functionTable mouse keys
}

@test "a trace with losses" {
	lossy_trace trace
	page trace
	contains "$(<view.stderr)" "lost 728 events"
	VIEWS=Events,Counts LOST=728 page_passes everyView losses
}

@test "disks" {
	kernel_trace trace node <<-END
		1000000 0 lttng_statedump_block_device dev=8388608 diskname=sda
		2000000 0 block_rq_issue dev=8388608 sector=0 nr_sector=2048 bytes=1048576 rwbs=1
		3000000 1 block_rq_issue dev=8388624 sector=8 nr_sector=8 bytes=4096 rwbs=4
		4000000 0 block_rq_complete dev=8388608 sector=0 nr_sector=2048 rwbs=1
		5000000 1 block_rq_complete dev=8388624 sector=8 nr_sector=8 rwbs=4
		6000000 0 block_rq_issue dev=8388608 sector=64 nr_sector=16 bytes=8192 rwbs=4
		7000000 0 block_rq_complete dev=8388608 sector=64 nr_sector=16 rwbs=4
	END
	page trace
	VIEWS=Disks,Events,Counts page_passes everyView disks
}

@test "markup in a field, a name, a host or the directory stays text" {
	script='</script><script>alert(1)</script>' image='<!--<script><img/src=x/onerror=alert(2)>' directory='<img src=x onerror=alert(3)>'
	kernel_trace "$directory" '<u>host' <<-END
		1000 0 irq_handler_entry irq=1 name=$script
		1100 0 irq_handler_exit irq=1
		1200 0 sched_switch next_tid=7 next_comm=<u>thread
		1300 0 sched_process_exec tid=7 old_tid=7 filename=$image
		1400 0 sched_switch prev_tid=7 prev_comm=<u>thread
	END
	page "$directory"
	TEXTS=$(printf '%s\n' "$script" "$image" "$directory" '<u>host' '<u>thread') page_passes markup
}

@test "each trace of libfabric's own events gets a page with all of them, whatever the threads" {
	for trace in "$UPSTREAM"/*/; do
		page "$trace" --threads 3
		page_has_events "$(oracle "$trace" | wc -l)"
	done
}

@test "--event, --where and a range choose what they say" {
	page "$FIXTURE" --event 'efa:op_*' --where 'len > 100'
	same "$(in_page '.detail.events.rows | length')" "$(efa_trace dump "$FIXTURE" --event 'efa:op_*' --where 'len > 100' | wc -l)"
	run -1 efa_trace view "$FIXTURE" -o none.html --begin 1000s
	contains "$output" "no event in that time"
}

@test "invalid requests are refused, and an existing page is kept" {
	echo old >page.html
	kernel_trace trace node <<<'1000 0 sched_wakeup tid=1'
	run -2 efa_trace view trace
	contains "$output" "needs -o"
	run -2 efa_trace view trace -o page.html --ranks 3-1
	run -2 efa_trace view trace -o page.html --max-size 1G
	run -1 efa_trace view trace -o page.html --ranks 0
	contains "$output" "--ranks needs a trace of a job with ranks"
	run -1 efa_trace view trace -o missing/page.html
	contains "$output" "missing/page.html"
	same "$(<page.html)" old
	page trace
	VIEWS=Events,Counts page_passes everyView
}
