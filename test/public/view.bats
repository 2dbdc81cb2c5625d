# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The pages of other projects' traces.

load common
load ../view/common

@test "a kernel trace" {
	page "$PUBLIC/tc-bug446190"
	VIEWS="CPU usage,Control flow,Resources,Kernel memory,Events,Counts" TYPE=sched_switch FIELD=next_tid \
		page_passes everyView cpuUsage controlFlow resources memory counts histogram eventTable search
}

@test "a trace with heavy losses" {
	page "$PUBLIC/tc-hello-lost"
	contains "$(<view.stderr)" "lost 967700 events"
	VIEWS=Events,Counts LOST=967700 page_passes everyView losses histogram counts eventTable
}

@test "every public trace with a clock gets a page with all of its events, whatever the threads" {
	for trace in "$PUBLIC"/*/; do
		if ! efa_trace view "$trace" -o page.html --threads 3 2>view.stderr; then
			contains "$(<view.stderr)" "has no time"
			continue
		fi
		page_has_events "$(value events info "$trace" 2>/dev/null)" || fail "in $trace"
	done
}
