# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Traces of functions and of the kernel, for the tests of their tables and of the page.

load "$SOURCE/test/lib"

# record_calls DIR ARGUMENT...: `efa-trace record`, apart from any daemon of the user's.
record_calls() {
	LTTNG_HOME=$BATS_FILE_TMPDIR LSAN_OPTIONS=detect_leaks=0 timeout -k 5 100 \
		env LD_PRELOAD="$(sanitizer_runtime)" "$BUILD/efa-trace" record --strict -o "$@" 3>&-
}

# record_nested DIR [CFLAG]...: records nested.c, whose binary stays as DIR.bin/nested.
record_nested() {
	mkdir -p "$1.bin"
	cc -finstrument-functions -pthread "${@:2}" -o "$1.bin/nested" "$SOURCE/test/system/nested.c"
	record_calls "$1" --event 'lttng_ust_cyg_profile:*' -- "$1.bin/nested"
}

# kernel_trace DIR HOSTNAME [KERNEL-RELEASE]: from lines "TIME_NS CPU EVENT field=value ..." in any
# order. A value has no spaces. write_trace.c lists the events.
kernel_trace() {
	mkdir -p "$1"
	sort -s -n -k1,1 | "$BUILD/test/bin/write-trace" "$@"
}

# lossy_trace DIR: a kernel trace that has lost 728 events, on two CPUs.
lossy_trace() {
	kernel_trace "$1" node <<-END
		1000 0 sched_wakeup tid=1
		1500 1 sched_wakeup tid=2
		2000 0 lost count=700
		3000 0 sched_wakeup tid=1
		4000 1 lost count=28
		5000 1 sched_wakeup tid=2
	END
}

# rows TRACE SQL [OPTION]...: as CSV with no header.
rows() {
	local csv
	csv=$(timeout 100 "$BUILD/efa-trace" query --format csv "$@") || return
	tail -n +2 <<<"$csv"
}

# has_rows TRACE SQL [OPTION]...: those on stdin, which may be indented.
has_rows() {
	same "$(rows "$@" </dev/null)" "$(sed 's/^[[:space:]]*//')"
}
