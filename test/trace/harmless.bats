#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Whatever happens to the tracer, the application runs as if it were not there.
# shellcheck disable=SC2030,SC2031 # Each test has RUN_OPTIONS of its own.

load ../lib
load ../session
load ../jobs
load nic

setup() {
	prepare_jobs
}

@test "with no daemon, a program runs and nothing is printed" {
	export LTTNG_HOME=$BATS_TEST_TMPDIR
	client soft messages >untraced
	client run messages >traced 2>errors
	diff <(sort untraced) <(sort traced)
	same "$(<errors)" ""
}

@test "a program outlives a daemon that is killed in mid-run" {
	start_daemon
	start_session
	client run late >output 2>errors &
	local program=$!
	eventually grep -q open output
	stop_daemon KILL
	touch "$CALL_LOG.open" "$CALL_LOG.used"
	wait $program
	same "$(grep -c 'round trip' output)" 6
	same "$(<errors)" ""
}

@test "forked children exec, keep one thread and close their descriptors, as they do untraced" {
	start_daemon
	start_session
	RUN_OPTIONS=()
	client run -p shm children >output 2>errors &
	local program=$!
	eventually test -e "$CALL_LOG.0" -a -e "$CALL_LOG.1"
	stop_session
	touch "$CALL_LOG.stopped"
	wait $program || fail "$(<errors)"
	stop_daemon
	same "$(grep -v 'no EFA NIC' errors)" ""
	same "$(grep -c 'round trip' output)" 4
	same "$(cat "$CALL_LOG".[01])" "$(printf 'mine\n%.0s' {1..128})"
	# The two children that closed their descriptors are traced too.
	same "$(events setup_domain vpid | sort -u | wc -l)" 4
}

@test "a child that closes its descriptors and goes on with an inherited endpoint keeps its files intact" {
	needs_soft "libibverbs closes descriptors of its own at exit"
	start_daemon
	start_session
	# A device would close descriptors of its own at exit.
	RUN_OPTIONS=()
	# A child lacks its parent's threads, so LeakSanitizer would report the memory that only
	# they point to.
	LSAN_OPTIONS=detect_leaks=0 client run -p shm inherit
	lttng destroy >/dev/null
	stop_daemon
	cmp <(cat "$CALL_LOG".[01]) <(printf 'mine\n%.0s' {1..128})
}

# check_spawn OPTION...
check_spawn() {
	RUN_OPTIONS+=("$@")
	LTTNG_HOME=$PWD job record "$BUILD/test/bin/client" spawn "$CALL_LOG" >output
	same "$(grep -c '30 children' output)" 2
}

@test "a child does not block on a libfabric lock that another thread held during the fork" {
	JOB_SECONDS=20 check_spawn --level counters
}

@test "a child in which a helper restarts LTTng does not block on such a lock either" {
	JOB_SECONDS=40 check_spawn --event 'lttng_ust_dl:*'
}

@test "a provider that the plug-in does not know is left alone, and the trace says so" {
	start_daemon
	start_session
	run --separate-stderr pingpong run -p udp -e dgram -d lo -c -S 64 -I 10
	stop_session
	stop_daemon
	same "$status:${stderr-unset}" 0:
	same "$(events setup_domain provider | count_equal_lines)" "2 udp"
	contains "$(events setup_untraced what)" "a provider that efa-trace does not know"
	same "$(count 'op_.*')" 0
}

@test "FI_HOOK may name the plug-in twice, and libfabric's own hooks beside it" {
	start_daemon
	start_session
	FI_HOOK='efa_tp;efa_tp;noop' client run messages
	stop_session
	stop_daemon
	trace_matches_call_log
}

@test "an ordinary user can trace" {
	needs_soft "it names the software device"
	# Root runs this as the user nobody, who may not be able to read the build.
	local home as=()
	home=$(mktemp -d /tmp/efa-user.XXXXXX)
	(cd "$BUILD" && cp -a --parents efa-trace prov/efa/.libs soft/.libs test/bin/client "$home")
	if ((EUID == 0)); then
		chown -R nobody "$home"
		as=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
	fi
	cat >"$home/script" <<-'END'
		cd "$HOME"
		lttng-sessiond --no-kernel --daemonize --pidfile "$HOME/pid"
		trap 'kill "$(cat pid)"' EXIT
		lttng create --output trace
		lttng enable-channel --userspace --subbuf-size 1M wide
		lttng add-context --userspace --type vpid
		lttng enable-event --userspace --channel wide 'efa:*'
		lttng start
		LD_PRELOAD=$1 ./efa-trace run --soft -- test/bin/client messages call_log
		lttng destroy
	END
	HOME=$home LTTNG_HOME=$home LD_LIBRARY_PATH=$home/prov/efa/.libs \
		timeout 100 "${as[@]}" sh -e "$home/script" "$(sanitizer_runtime)" 3>&-
	read_trace "$home/trace"
	CALL_LOG=$home/call_log trace_matches_call_log
	rm -rf "$home"
}
