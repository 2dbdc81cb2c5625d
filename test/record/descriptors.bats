# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# LTTng keeps descriptors open in each traced process. With one of its helper libraries preloaded,
# it does so in every process of the job. That must not harm any of them.

load common

CALLS=(--event 'lttng_ust_cyg_profile:*')

setup_file() {
	cc -D_GNU_SOURCE -finstrument-functions -o "$BATS_FILE_TMPDIR/close_fds" "$BATS_TEST_DIRNAME/close_fds.c" -lfabric
}

# keeps_its_lines OPTION...: checks that close_fds.c loses none of its output. It runs without the
# software device, whose descriptor libfabric itself would close at exit.
keeps_its_lines() {
	# shellcheck disable=SC2034 # For `record`.
	local RECORD=("$EFA_TRACE" record)
	record --strict "$@" -- "$BATS_FILE_TMPDIR/close_fds" >out
	same "$(sort mine | uniq -c | xargs)" "$(sed -n 's/ lines$//p' out) mine"
	same "$(wc -l <stderr.txt)" 1
	rm mine
}

@test "a program and its children may close or replace all their descriptors" {
	keeps_its_lines -o trace
}

@test "they may also close their descriptors with an LTTng helper preloaded, and are still recorded" {
	keeps_its_lines -o trace "${CALLS[@]}"
	same "$("$EFA_TRACE" query trace --format csv \
		"SELECT count(DISTINCT pid) FROM calls WHERE function = 'close_all' AND returned" | tr -dc 0-9)" 6
	keeps_its_lines -o libraries --event 'lttng_ust_dl:*'
}

lists_events() {
	lttng list --userspace 2>&1 | grep efa:op_send >/dev/null
}

@test "LTTng does not mistake the program's socket for its own, and reconnects to its daemon" {
	local listed=0
	start_daemon
	in_background "$EFA_TRACE" run -- "$BATS_FILE_TMPDIR/close_fds" wait
	eventually has_lines 1 loaded
	lists_events || listed=$?
	touch loaded
	eventually has_lines 1 replaced
	eventually lists_events || listed=$?
	touch replaced
	stop_daemon
	finish 0
	same "$listed:$(grep -v 'no EFA NIC' stderr.txt)" 0:
}

@test "a script keeps the files that it opens by number, also in its subshells and under a low limit" {
	local fd script='' limit
	for fd in {3..12} 200; do
		script+="exec $fd>>file; (echo child $fd >&$fd); echo parent $fd >&$fd; exec $fd>&-;"
	done
	bash -c "$script"
	mv file expected
	for limit in "$(ulimit -n)" 256; do
		# shellcheck disable=SC2016
		record --strict -o "trace$limit" "${CALLS[@]}" -- sh -c 'ulimit -n "$1"; bash -c "$2"' sh "$limit" "$script"
		cmp expected file
		printed_one_line
		rm file
	done
}

@test "with an LTTng helper preloaded, one thread's fclose() blocks no other thread" {
	cc -pthread -o blocking_fclose "$BATS_TEST_DIRNAME/blocking_fclose.c"
	wrap_commands_in timeout -s KILL 20
	same "$(record --strict -o trace "${CALLS[@]}" -- ./blocking_fclose)" $((1 << 20))
}
