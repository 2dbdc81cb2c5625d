# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A node with 192 simulated CPUs, as many as the largest instances have. LTTng has buffers for each
# CPU.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

on_large_node() {
	needs_root
	echo 0-191 >possible
	wrap_commands_in unshare --mount sh -c \
		'mount --bind possible /sys/devices/system/cpu/possible && ulimit -Sn 1024 && exec "$@"' sh
}

@test "a snapshot has every address, and the job keeps the descriptors that select() can watch" {
	on_large_node
	ADDRESSES=6000 start_client --flight hang
	"${LIMITED[@]}" "$EFA_TRACE" snapshot trace
	release_client
	(($(sed -n 's/.*next descriptor is //p' out | sort -n | tail -n 1) < 300))
	read_trace trace/snapshot-1
	same "$(events record_options cpus | sort -u) $(events record_snapshot incomplete)" "192 0"
	same "$(events setup_address vpid peer | sort -u | wc -l)" 12002
	same "$(events setup_endpoint ep | sort -u | wc -l) $(count record_pending)" "2 3"
}

@test "idle CPUs leave no files, and use up none of --max-size" {
	on_large_node
	record -o trace --max-size 1M -- sh -c 'sleep 3; exec "$@"' sh "$CLIENT" messages "$CALL_LOG" >/dev/null
	printed_one_line "next: efa-trace doctor trace"
	[[ $(<stderr.txt) != *stopped* ]]
	(($(find trace -name 'events_*' ! -name '*.idx' | wc -l) <= $(nproc)))
	read_trace trace
	trace_matches_call_log
}
