# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The table of calls: their nesting and their names.

load ../read/common
load common

COUNTS='SELECT function, depth, count(*), sum(returned) FROM calls GROUP BY 1, 2 ORDER BY 1, 2'
SPANS='SELECT function, depth, begin_ns, end_ns, self_ns, returned FROM calls ORDER BY tid, begin_ns'

setup_file() {
	record_nested "$BATS_FILE_TMPDIR/nested"
}

has_nested_counts() {
	has_rows "$1" "$COUNTS" <<-EOF
		leaf,2,20,20
		leaf,3,24,24
		main,0,1,1
		middle,1,5,5
		middle,2,6,6
		nap,1,1,1
		outer,1,3,3
		worker,0,1,1
	EOF
}

# calls_trace PROVIDER: makes `trace` from lines "TIME CPU TID entry|exit ADDRESS", and "lost".
calls_trace() {
	awk -v provider="$1" '$3 == "lost" { print; next }
		{ print $1, $2, provider ":func_" $4, "vpid=1 vtid=" $3, $5 ? "addr=" $5 : "" }' |
		kernel_trace trace node
}

@test "a recorded program's calls have their names, nesting and times" {
	local trace=$BATS_FILE_TMPDIR/nested
	has_nested_counts "$trace"
	has_rows "$trace" 'SELECT count(DISTINCT tid), count(DISTINCT pid), thread, binary FROM calls' \
		<<<"2,1,nested,$(realpath "$trace.bin/nested")"
	has_rows "$trace" "SELECT self_ns >= 20000000 FROM calls WHERE function = 'nap'" <<<1
	has_rows "$trace" 'SELECT sum(self_ns) - sum(duration_ns * (depth = 0)) FROM calls' <<<0
	efa_trace export "$trace" -o trace.db
	same "$(sqlite3 trace.db 'SELECT count(*) FROM calls')" 61
}

@test "an optimised program at a fixed address has the same calls, also with the fast helper" {
	record_nested fixed -O2 -no-pie -fno-pie
	has_nested_counts fixed
	record_calls fast --event 'lttng_ust_cyg_profile_fast:*' -- fixed.bin/nested
	has_nested_counts fast
	record_calls own --event 'lttng_ust_cyg_profile*' -- \
		env LD_PRELOAD=liblttng-ust-cyg-profile.so fixed.bin/nested
	has_nested_counts own
}

@test "a binary that is another, missing or no regular file gives addresses, and a warning" {
	local binary=trace.bin/nested leaf
	record_nested trace
	leaf=$(printf '0x%X' "0x$(nm "$binary" | awk '$3 == "leaf" { print $1 }')")
	gives_addresses() {
		has_rows trace "SELECT count(*) FROM calls WHERE function = '$leaf'" <<<44 2>stderr.txt
		contains "$(<stderr.txt)" "$binary: $1"
	}
	cc -g -finstrument-functions -pthread -o "$binary" "$BATS_TEST_DIRNAME/nested.c"
	gives_addresses "its build ID is not that of the binary that was traced"
	echo text >"$binary"
	gives_addresses "not a valid ELF file"
	rm "$binary"
	gives_addresses "No such file"
	mkfifo "$binary"
	gives_addresses "it is no regular file"
}

@test "longjmp, fork, dlopen, dlclose and exec keep names and nesting right" {
	cc -finstrument-functions -o winding "$BATS_TEST_DIRNAME/winding.c" -ldl
	cc -finstrument-functions -shared -fPIC -o one.so -x c - \
		<<<'static void one(void) {} void enter(void) { one(); }'
	c++ -finstrument-functions -shared -fPIC -o two.so -x c++ - \
		<<<'namespace lib { static void two(int) {} } extern "C" void enter() { lib::two(2); }'
	record_calls trace --event 'lttng_ust_cyg_profile:*,lttng_ust_dl:*' -- ./winding ./one.so ./two.so
	has_rows trace "SELECT function, depth, returned, pid = (SELECT pid FROM calls WHERE function = 'main'),
		replace(binary, '$(pwd -P)/', '') FROM calls ORDER BY begin_ns" <<-EOF
		main,0,0,1,winding
		catcher,1,1,1,winding
		doomed,2,0,1,winding
		thrower,3,0,1,winding
		inlined,2,1,1,winding
		landed,3,1,1,winding
		in_child,0,1,0,winding
		enter,1,1,1,one.so
		one,2,1,1,one.so
		enter,1,1,1,two.so
		lib::two(int),2,1,1,two.so
		main,0,1,1,winding
		after_exec,1,1,1,winding
	EOF
}

@test "a trace may begin and end within calls, and a range gives whole calls" {
	calls_trace lttng_ust_cyg_profile <<-EOF
		100 0 1 exit 0x9
		110 0 1 entry 0xA
		120 1 1 entry 0xB
		150 1 1 exit 0xB
		160 0 1 exit 0x8
		200 0 1 entry 0xC
		210 0 1 entry 0xD
		240 0 1 exit 0xD
	EOF
	has_rows trace "$SPANS" <<-EOF
		0xA,0,110,150,10,0
		0xB,1,120,150,30,1
		0xC,0,200,240,10,0
		0xD,1,210,240,30,1
	EOF
	has_rows trace "$SPANS" --begin @205 --end @206 <<<0xC,0,200,240,10,0
}

@test "no call spans lost events, and threads on other CPUs keep theirs" {
	calls_trace lttng_ust_cyg_profile_fast <<-EOF
		100 0 1 entry 0xA
		105 1 2 entry 0xE
		110 0 1 entry 0xB
		120 0 1 entry 0xC
		200 0 lost count=7
		210 0 1 exit
		220 0 1 entry 0xD
		230 0 1 exit
		240 1 2 exit
	EOF
	# The last event before a loss may have come after others that were lost.
	has_rows trace "$SPANS" 2>stderr.txt <<-EOF
		0xA,0,100,110,10,0
		0xB,1,110,110,0,0
		0xC,0,120,120,0,0
		0xD,0,220,230,10,1
		0xE,0,105,240,135,1
	EOF
	contains "$(<stderr.txt)" "lost 7 events"
}

@test "a count of losses that falls is a loss, and a silent thread may have been where it happened" {
	calls_trace lttng_ust_cyg_profile <<-EOF
		100 0 lost count=9
		110 0 1 entry 0xA
		120 0 lost count=-4
		130 0 1 entry 0xB
		140 1 2 entry 0xC
		150 1 3 entry 0xD
		90000 0 lost count=5
		90010 1 2 entry 0xE
		90020 1 3 exit 0xD
	EOF
	has_rows trace 'SELECT function, depth, returned FROM calls ORDER BY 1' <<-EOF
		0xA,0,0
		0xB,0,0
		0xC,0,0
		0xD,0,1
		0xE,0,0
	EOF
}

@test "calls beyond the deepest count as its own time" {
	awk 'BEGIN { for (i = 0; i < 10000; i++) print i + 1, 0, 1, i < 5000 ? "entry" : "exit", "0xA" }' |
		calls_trace lttng_ust_cyg_profile
	has_rows trace 'SELECT count(*), max(depth), sum(returned), sum(self_ns) FROM calls' \
		<<<1024,1023,1024,9999 2>stderr.txt
	contains "$(<stderr.txt)" "more than 1024 deep have no rows: 3976"
}

@test "calls without thread IDs come with a warning" {
	calls_trace lttng_ust_cyg_profile <<<$'100 0 1 entry 0xA\n130 1 1 exit 0xA'
	sed -i 's/_v[pt]id/&_not/g' trace/metadata
	has_rows trace 'SELECT pid, tid, duration_ns FROM calls' <<<,,30 2>stderr.txt
	contains "$(<stderr.txt)" "add-context -u -t vpid -t vtid"
}

@test "the tables are listed and suggested, and a trace without their events says so" {
	has_rows "$FIXTURE" "SELECT count(*) FROM columns WHERE table_name IN
		('calls', 'thread_states', 'interrupts', 'kernel_memory', 'disk_io')" <<<47
	run -1 efa_trace query "$FIXTURE" 'SELECT * FROM thread_state'
	contains "$output" 'the nearest is "thread_states"'
	run -1 efa_trace query "$FIXTURE" 'SELECT * FROM calls'
	contains "$output" -finstrument-functions
	run -1 efa_trace query "$FIXTURE" 'SELECT * FROM disk_io'
	contains "$output" "none of the kernel's events"
}
