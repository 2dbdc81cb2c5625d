# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Stacks: that they are those of stuck.c, when they are taken, and that the job notices nothing.
# shellcheck disable=SC2154 # bats sets stderr.

load common

STUCK_SOURCE=$SOURCE/test/record/stuck.c

setup_file() {
	local cc=(cc -D_GNU_SOURCE -g "$STUCK_SOURCE" -pthread -lfabric "-Wl,--build-id")
	"${cc[@]}" -O2 -o "$BATS_FILE_TMPDIR/stuck"
	"${cc[@]}" -O0 -o "$BATS_FILE_TMPDIR/unoptimised"
	"${cc[@]}" -O2 -shared -fPIC -o "$BATS_FILE_TMPDIR/libstuck.so"
}

# start_stuck [OPTION]... -- COMMAND...: the command's stdin is the descriptor 4. Sets STUCK_PID.
start_stuck() {
	mkfifo input
	exec 4<>input
	in_background sh -c 'exec "$@" <input' sh "${RECORD[@]}" -o trace "$@"
	eventually has_lines 1 'under way'
	STUCK_PID=$(sed -n 's/under way as //p' out)
	FAULTS=$(helper_faults)
}

release_stuck() {
	echo >&4
	finish 0
}

kill_stuck() {
	kill -KILL "$STUCK_PID"
	finish 137
}

snapshot() {
	"${LIMITED[@]}" "$EFA_TRACE" snapshot trace 3>&-
}

# sql TRACE STATEMENT [OPTION]...
sql() {
	"$EFA_TRACE" query --format csv "${@:3}" "$1" "$2" | tail -n +2 | tr -d '"\r'
}

# at NAME: prints the number of the line that stuck.c marks so.
at() {
	grep -n "/\* at $1 \*/" "$STUCK_SOURCE" | cut -d: -f1
}

# own_frames TRACE CONDITION [OPTION]...: prints the user's functions and lines of the latest stack.
own_frames() {
	sql "$1" "SELECT function || ':' || ifnull(line, '') FROM stacks WHERE user_code AND $2 AND
		time_ns = (SELECT max(time_ns) FROM stacks) ORDER BY depth" "${@:3}" | paste -sd ' '
}

main_frames() {
	echo "read_byte:$(at read) await_line:$(at await) main:$(at main)"
}

# LTTng writes a packet only when it is full or flushed, so this watches the recorder instead: a
# helper's page faults are added to its parent's when it is reaped.
helper_faults() {
	awk '{ print $11 }' "/proc/$(marked_pids efa-recorder)/stat"
}

has_new_stacks() {
	(($(helper_faults) > FAULTS))
}

await_stacks() {
	eventually has_new_stacks
	FAULTS=$(helper_faults)
}

@test "a job that hangs until it is killed leaves every thread's stack, with no option" {
	cp "$BATS_FILE_TMPDIR/stuck" .
	start_stuck -- ./stuck mutex spin epoll recv vfork
	await_stacks
	local threads way
	threads=$(cd "/proc/$STUCK_PID/task" && printf '%s\n' * | sort -n)
	# The child of the vfork ends with its parent.
	kill_stuck
	same "$(sql trace 'SELECT DISTINCT tid FROM stacks ORDER BY tid')" "$threads"
	same "$(own_frames trace 'tid = pid')" "$(main_frames)"
	for way in mutex spin epoll recv; do
		same "$(own_frames trace "thread = '$way'")" "in_$way:$(at "$way") run_thread:$(at thread)"
	done
	same "$(sql trace "SELECT DISTINCT thread, state FROM stacks WHERE thread IN ('spin', 'recv', 'vfork')
		ORDER BY 1" | paste -sd ' ')" "recv,sleeping spin,running vfork,uninterruptible"
	same "$(sql trace "SELECT DISTINCT file, binary, reason, missing FROM stacks WHERE user_code AND
		thread != 'vfork' AND holds_at_end")" "$STUCK_SOURCE,$PWD/stuck,stall,"
	same "$(sql trace "SELECT DISTINCT function FROM stacks WHERE thread = 'epoll' AND depth = 0")" epoll_wait
	# Neither as text, nor as the bytes of a word.
	babeltrace2 trace >printed
	run -1 grep -i 5ec2e7 printed
	LC_ALL=C run -1 grep -rqaP '\xc2\x5e\xe7\xc2\x5e' trace

	# Elsewhere, the trace itself names the functions. A rebuilt program is refused.
	mkdir moved other
	mv stuck moved
	cp "$BATS_FILE_TMPDIR/unoptimised" other/stuck
	same "$(own_frames trace "thread = 'mutex'" --binaries other 2>said)" "in_mutex: run_thread:"
	contains "$(<said)" "$PWD/stuck: No such file or directory, so it has no files and lines"
	same "$(own_frames trace 'tid = pid' --binaries other --binaries moved)" "$(main_frames)"
	mkdir debug
	objcopy --only-keep-debug moved/stuck debug/stuck.debug
	same "$(own_frames trace 'tid = pid' --binaries debug)" "$(main_frames)"
	run -2 --separate-stderr "$EFA_TRACE" query --binaries nowhere trace 'SELECT 1'
	contains "$stderr" "give a directory that exists"
}

@test "each snapshot has stacks, and no call fails, also with frame pointers" {
	start_stuck --flight --level counters -- "$BATS_FILE_TMPDIR/unoptimised" mutex spin epoll recv turns vfork waitall timeout
	local i
	for i in 1 2 3 4; do
		snapshot
	done
	release_stuck
	for i in 1 4; do
		same "$(own_frames "trace/snapshot-$i" 'tid = pid')" "$(main_frames)"
		same "$(own_frames "trace/snapshot-$i" "thread = 'mutex'")" "in_mutex:$(at mutex) run_thread:$(at thread)"
	done
	# The counters' session has recorded them too.
	same "$(own_frames trace 'tid = pid AND missing IS NULL')" "$(main_frames)"
	same "$(own_frames trace/snapshot-4 "thread = 'recv'")" "in_recv:$(at recv) run_thread:$(at thread)"
	contains "$(sql trace/snapshot-4 "SELECT missing FROM stacks WHERE thread = 'timeout'")" "need a stop"
	# This thread was not stopped, so its frame pointer is unknown.
	contains "$(own_frames trace/snapshot-4 "thread = 'epoll'")" "in_epoll:$(at epoll)"
	same "$(sql trace/snapshot-4 "SELECT count(*) FROM stacks WHERE tid = pid AND function = 'main' AND
		reason = 'snapshot' AND holds_at_end")" 1
}

@test "stacks no longer hold once the process has made progress" {
	start_stuck --max-size none -- "$BATS_FILE_TMPDIR/stuck"
	await_stacks
	printf p >&4
	await_stacks
	kill_stuck
	read_trace trace
	same "$(events record_resumed time)" "$(events record_stack time | head -n 1)"
	same "$(sql trace 'SELECT holds_at_end FROM stacks GROUP BY time_ns ORDER BY time_ns' | sed -n '1p;$p' | paste -sd ' ')" "0 1"
}

@test "a process that moves on without any traffic gets new stacks, and none holds after exit()" {
	ELSEWHERE=1 start_stuck --level counters -- "$BATS_FILE_TMPDIR/stuck"
	await_stacks
	kill -USR1 "$STUCK_PID"
	await_stacks
	release_stuck
	same "$(sql trace "SELECT line FROM stacks WHERE function = 'wait_elsewhere' LIMIT 1")" "$(at elsewhere)"
	same "$(own_frames trace 'tid = pid')" "$(main_frames)"
	same "$(sql trace 'SELECT max(holds_at_end) FROM stacks')" 0
}

@test "without the ptrace call, blocked threads still have their stacks" {
	wrap_commands_in "$BATS_FILE_TMPDIR/stuck" without-ptrace
	start_stuck --flight -- "$BATS_FILE_TMPDIR/stuck" spin epoll
	snapshot
	release_stuck
	same "$(own_frames trace/snapshot-1 "thread = 'epoll'")" "in_epoll:$(at epoll) run_thread:$(at thread)"
	same "$(sql trace/snapshot-1 "SELECT DISTINCT depth, state, missing FROM stacks WHERE thread = 'spin'")" \
		",running,ptrace is forbidden, or a debugger is attached"
}

@test "where a process may not be traced, the trace says so and has its threads' states" {
	((EUID)) || wrap_commands_in setpriv --bounding-set -sys_ptrace
	UNDUMPABLE=1 start_stuck --flight -- "$BATS_FILE_TMPDIR/stuck" spin epoll
	snapshot
	release_stuck
	same "$(sql trace/snapshot-1 'SELECT DISTINCT depth, missing FROM stacks')" \
		",ptrace is forbidden, or a debugger is attached"
	same "$(sql trace/snapshot-1 "SELECT DISTINCT thread, state FROM stacks WHERE thread IN ('spin', 'epoll')
		ORDER BY 1" | paste -sd ' ')" "epoll,sleeping spin,running"
}

@test "a process that was stopped stays so, and keeps its stacks in the snapshot of its death" {
	start_stuck --flight -- "$BATS_FILE_TMPDIR/unoptimised" spin
	kill -STOP "$STUCK_PID"
	snapshot
	same "$(cut -d ' ' -f 3 "/proc/$STUCK_PID"/task/*/stat | sort -u)" T
	kill_stuck
	same "$(own_frames trace/snapshot-2 "thread = 'spin' AND state = 'stopped' AND holds_at_end")" \
		"in_spin:$(at spin) run_thread:$(at thread)"
}

@test "a helper that is killed at any moment leaves no thread stopped" {
	start_stuck --no-stacks --flight -- "$BATS_FILE_TMPDIR/unoptimised" mutex spin recv
	local delay
	for delay in 0.0{0,1,2,3}{1,3,5,7,9}; do
		timeout --foreground -s KILL "$delay" "$BUILD/src/record/daemon/efa-recorder" --stacks-of "$STUCK_PID" >/dev/null || true
	done
	snapshot
	release_stuck
	same "$(sql trace/snapshot-1 'SELECT count(*) FROM stacks')" 0
}

@test "no debuginfod server is asked" {
	# libdebuginfod makes its cache before it asks, and the URL leads to no network.
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	objcopy --strip-debug "$BATS_FILE_TMPDIR/stuck" stuck
	start_stuck --flight -- ./stuck
	snapshot
	release_stuck
	same "$(own_frames trace/snapshot-1 'tid = pid' | sed 's/\.[a-z.0-9]*:/:/')" "await_line: main:"
	[[ ! -e cache ]]
}

@test "C++ from clang, in a program without PIE or build ID that is removed while it runs" {
	cat >solver.cc <<-'END'
		#include <cstdio>
		#include <mutex>
		#include <unistd.h>
		extern "C" void open_endpoint();
		std::mutex mutex;
		namespace heat { struct grid { __attribute__((noinline)) int step(int n) {
			std::lock_guard<std::mutex> again(mutex);
			return std::puts("never") + n;
		} }; }
		int main(int argc, char **) {
			open_endpoint(); mutex.lock(); std::printf("under way as %d\n", getpid()); std::fflush(stdout);
			return heat::grid().step(argc) + 1;
		}
	END
	clang++ -O2 -g -no-pie -Wl,--build-id=none -o solver solver.cc "$BATS_FILE_TMPDIR/libstuck.so" -pthread
	mkdir kept grown
	cp solver kept
	cat solver solver.cc >grown/solver
	start_stuck --flight -- ./solver
	rm solver
	snapshot
	kill_stuck
	same "$(own_frames trace/snapshot-1 'tid = pid' --binaries grown)" "heat::grid::step(int): main:"
	same "$(own_frames trace/snapshot-1 'tid = pid' --binaries kept)" "heat::grid::step(int):7 main:12"
	contains "$(sql trace/snapshot-1 'SELECT function FROM stacks WHERE NOT user_code' --binaries kept)" "std::mutex::lock()"
}

start_python() {
	cat >job.py <<-'END'
		import ctypes, os, sys
		def load_batch(secret):
		    sys.stdin.readline()
		def train():
		    print("under way as", os.getpid(), flush=True); load_batch("swordfish")
		ctypes.CDLL(sys.argv[1]).open_endpoint()
		train()
	END
	start_stuck --flight -- python3 job.py "$BATS_FILE_TMPDIR/libstuck.so"
}

@test "py-spy adds Python's frames, without their variables" {
	[[ -n ${PYSPY-} ]] || skip "PYSPY names no py-spy"
	PATH=$PATH:$PYSPY/bin start_python
	snapshot
	release_stuck
	same "$(own_frames trace/snapshot-1 'tid = pid')" "load_batch:3 train:5 <module>:7"
	run -1 grep -rqa swordfish trace
}

@test "a py-spy that hangs costs a deadline, and the other frames are kept" {
	mkdir bin
	printf '#!/bin/sh\ntouch "%s/asked"\nexec sleep 100\n' "$PWD" >bin/py-spy
	chmod +x bin/py-spy
	PATH=$PWD/bin:$PATH start_python
	await_stacks
	kill_stuck
	[[ -e asked ]]
	same "$(sql trace "SELECT DISTINCT function FROM stacks WHERE function = 'Py_RunMain'")" Py_RunMain
}
