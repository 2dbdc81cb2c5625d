# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The tables of calls and of the kernel, on other projects' traces.

load common
load ../system/common

# Prints "NS CPU NAME: field=value ..." for each event, in ns from the first one's second.
plain_events() {
	oracle --clock-seconds "$1" | awk '{
		split($1, time, /[][.]/); first = first ? first : time[2]; name = $4; cpu = $8
		sub(/^[^}]*}, /, ""); gsub(/ = /, "="); gsub(/[{},]/, "")
		printf "%.0f %s %s %s\n", (time[2] - first) * 1e9 + time[3], cpu, name, $0 }'
}

# An awk function that gets a field from a line of plain_events.
# shellcheck disable=SC2016
FIELD='function field(name, i) { for (i = 4; i <= NF; i++) if (index($i, name "=") == 1) return substr($i, length(name) + 2) }'

@test "CPU time, preemptions and interrupts of real traces are those that babeltrace2 shows" {
	local trace
	for trace in "$PUBLIC"/tc-{bug446190,flipping-endianness}; do
		plain_events "$trace" >events
		awk "$FIELD"'NR == 1 { first = $1 }
			$3 == "sched_switch:" {
				ran[field("prev_tid")] += $1 - ($2 in since ? since[$2] : first)
				since[$2] = $1; on[$2] = field("next_tid")
			}
			END {
				for (cpu in on) ran[on[cpu]] += $1 - since[cpu]
				for (tid in ran) if (tid != 0 && ran[tid]) printf "%d,%.0f\n", tid, ran[tid]
			}' events | sort -n |
			has_rows "$trace" "SELECT tid, sum(duration_ns) FROM thread_states
				WHERE state IN ('running', 'syscall', 'interrupted') GROUP BY 1"
		# A state that the last event begins has no duration, and so no row.
		sed '$d; /prev_tid=0 /d' events | grep -c 'prev_state=\(0\|1024\) ' |
			has_rows "$trace" "SELECT count(*) FROM thread_states WHERE state = 'preempted'"
		awk '$3 == "irq_handler_entry:" { since[$2] = $1 }
			$3 == "irq_handler_exit:" { count++; sum += $1 - since[$2] }
			END { printf "%d,%.0f\n", count, sum }' events |
			has_rows "$trace" "SELECT count(*), sum(duration_ns) FROM interrupts WHERE kind = 'hard'"
	done
}

@test "the memory of a real trace is that which babeltrace2 shows" {
	plain_events "$PUBLIC/tc-bug446190" | awk "$FIELD"'
		$3 ~ /^kmem_(kmalloc|cache_alloc):/ && field("ptr") != "0x0" { sum += held[field("ptr")] = field("bytes_alloc") }
		$3 ~ /^kmem_(kfree|cache_free):/ { delete held[field("ptr")] }
		END { for (ptr in held) left += held[ptr]; print sum "," left }' |
		has_rows "$PUBLIC/tc-bug446190" 'SELECT sum(max(bytes, 0)), sum(bytes) FROM kernel_memory'
}

@test "the calls of glxgears are those that babeltrace2 shows" {
	local trace
	for trace in "$PUBLIC"/tc-glxgears-cyg-profile{,-fast}; do
		oracle --clock-seconds "$trace" | awk '
			{ split($1, time, /[][.]/); first = first ? first : time[2]; now = (time[2] - first) * 1e9 + time[3] }
			/func_entry/ { sub(/.* addr = /, ""); sub(/[, ].*/, ""); name[++depth] = $0; began[depth] = now }
			/func_exit/ { key = name[depth] "," depth - 1; count[key]++; sum[key] += now - began[depth--] }
			END { for (key in count) printf "%s,%d,%.0f\n", key, count[key], sum[key] }' | LC_ALL=C sort |
			has_rows "$trace" 'SELECT function, depth, count(*), sum(duration_ns) FROM calls
				WHERE returned GROUP BY 1, 2 ORDER BY 1, 2'
	done
}
