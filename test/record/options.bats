# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The options that choose what is recorded, and the messages when little or nothing is recorded.
# shellcheck disable=SC2154 # bats sets stderr.

load common

@test "--level ops leaves out the packets" {
	record -o trace --level ops -- "$CLIENT" messages "$CALL_LOG"
	read_trace trace
	trace_matches_call_log
	same "$(count 'packet_.*') $(events record_options level)" "0 ops"
}

@test "--event adds upstream events, and records none twice" {
	record -o some --event efa:post_send,efa:setup_process --event 'efa:*_completion' -- \
		"$CLIENT" messages "$CALL_LOG"
	read_trace some
	same "$(count post_send) $(count post_recv)" "$(count 'packet_send.*') 0"
	same "$(count handle_rx_completion)" "$(count 'packet_recv.*')"
	same "$(events record_options events)" "efa:post_send,efa:setup_process,efa:*_completion"

	rm "$CALL_LOG"
	record -o all --event 'efa:*' -- "$CLIENT" messages "$CALL_LOG"
	read_trace all
	trace_matches_call_log
	same "$(count record_options) $(count setup_endpoint)" "1 2"
	same "$(count send_begin_msg_context)" "$(count 'op_send.*')"
}

@test "--event records other providers and function calls, in a program without libfabric" {
	cc -finstrument-functions -o other_provider "$BATS_TEST_DIRNAME/other_provider.c" -llttng-ust
	record -o trace --event 'lttng_ust_tracef:*' --event 'lttng_ust_cyg_profile:func_entry' -- ./other_provider
	printed_one_line "next: efa-trace doctor trace"
	read_trace trace
	same "$(events lttng_ust_tracef:event msg | paste -sd,)" "square 1,square 4,square 9"
	same "$(events lttng_ust_cyg_profile:func_entry addr | count_equal_lines | grep -c '\(^\|,\)3 0x')" 1
	same "$(count lttng_ust_statedump:bin_info "path=$(pwd -P)/other_provider")" 1
}

@test "a user's own preload of LTTng does not disturb the recorder" {
	wrap_commands_in env "LD_PRELOAD=$RUNTIME liblttng-ust-fork.so.1"
	record -o trace -- "$CLIENT" fork "$CALL_LOG"
	read_trace trace
	trace_matches_call_log
}

@test "--filter applies to the traffic, and not to the setup" {
	record -o trace --filter 'len >= 65536' -- "$CLIENT" messages "$CALL_LOG"
	read_trace trace
	same "$(over_events trace/operations.awk | grep -c ' send ')" "$(count op_send)"
	(($(count op_send) > 0))
	same "$(events 'op_.*|packet_.*' len | awk '$1 < 65536' | wc -l)" 0
	same "$(count setup_endpoint) $(events record_options filter)" "2 len >= 65536"

	record -o none --filter 'len == 12345' -- "$CLIENT" messages "$CALL_LOG"
	printed_one_line "no event passed --filter"
}

@test "--ranks records those ranks alone" {
	mpicc -O1 -o traffic "$SOURCE/test/trace/traffic.c"
	record -o around --ranks 1,3-9 -- "${MPIRUN[@]}" -n 4 ./traffic 4096
	printed_one_line "from 2 processes"
	"${LIMITED[@]}" "${MPIRUN[@]}" -n 4 "${RECORD[@]}" -o each --ranks 1 --ranks 3-9 -- ./traffic 4096 3>&-
	for directory in around each; do
		read_trace "$directory"
		same "$(events setup_process rank | sort -u | paste -sd,)" 1,3
		same "$(events 'op_.*' vpid | sort -u)" "$(events setup_process pid | sort -u)"
		same "$(events record_options ranks)" 1,3-9
	done

	record -o none --ranks 5 -- "$CLIENT" messages "$CALL_LOG"
	printed_one_line "no process that used libfabric has a rank in --ranks 5"
}

window_has_closed() {
	babeltrace2 trace 2>/dev/null | grep -q 'record_window.* open = 0'
}

@test "--delay and --duration record a window of the traffic, and all of the setup" {
	start_client --delay 2 --duration 300ms steady
	eventually window_has_closed
	release_client
	read_trace trace
	same "$(events record_window open reason | paste -sd,)" "1 delay,0 duration"
	same "$(events record_options delay duration)" "2000000000 300000000"
	same "$(count setup_endpoint)" 2
	local start opened closed
	start=$(events record_clock moment=start time)
	opened=$(events record_window open=1 at) closed=$(events record_window open=0 at)
	((opened - start >= 2000000000 && closed - opened >= 300000000))
	(($(events op_send at | head -n 1) - start >= 2000000000))
	(($(count op_send) > 0 && $(count op_send) < $(grep -c ' send ' "$CALL_LOG")))

	record -o early --delay 1h -- "$CLIENT" messages "$CALL_LOG"
	printed_one_line "the job ended within --delay"
}

@test "--max-size keeps the start of the trace, within that size" {
	record -o trace --max-size 2M -- "${PINGPONG[@]}" 50000
	printed_one_line "stopped at --max-size"
	size=$(find trace -type f ! -path '*/.efa-trace/*' -exec cat {} + | wc -c)
	((size <= 2097152 && size > 1500000))
	read_trace trace
	same "$(events record_options max_size | sort -u) $(events setup_endpoint ep | sort -u | wc -l)" "2097152 2"
	same "$(count 'op_.*' seq=1)" 2
}

@test "lost events are counted as babeltrace2 counts them, and an option is suggested" {
	in_background "${RECORD[@]}" -o trace --buffer 16K -- "${PINGPONG[@]}" 20000
	finish 0
	# Where LTTng's count steps back, babeltrace2 prints nearly 2^64. The shell's sum wraps as well.
	terms=$(babeltrace2 trace 2>&1 >/dev/null | awk '/discarded [0-9]+ event/ { printf "%s + ", $4 } END { print 0 }')
	lost=$((terms))
	((lost > 0))
	printed_one_line "lost $lost events (try --buffer 1M, or --level ops)"
}

@test "the clocks are sampled at the start and at the end" {
	before=$(date +%s%N)
	record -o trace -- "$CLIENT" messages "$CALL_LOG"
	after=$(date +%s%N)
	read_trace trace
	same "$(events record_clock moment | paste -sd,)" start,end
	read -r start_time start_real < <(events record_clock moment=start time realtime)
	read -r end_time end_real < <(events record_clock moment=end time realtime)
	((before < start_real && start_real < end_real && end_real < after))
	((start_time < $(events setup_process at | head -n 1) && $(events op_end at | tail -n 1) < end_time))
}

@test "a data path direct that cannot be followed is reported once, and only --force-verbs turns it off" {
	use_libfabric2
	export EFA_SOFT_DATA_PATH=direct
	record -o followed -- "$CLIENT" messages "$CALL_LOG"
	printed_one_line recorded

	export DENY=rings
	wrap_commands_in env "LD_PRELOAD=$RUNTIME $BUILD/test/trace/.libs/direct_path.so"
	record -o hidden -- "$CLIENT" messages "$CALL_LOG"
	same "$(grep -c 'data path direct hides.*--force-verbs' stderr.txt) $(wc -l <stderr.txt)" "1 2"
	read_trace hidden
	same "$(events setup_endpoint packets | count_equal_lines)" "2 hidden_by_data_path_direct"

	record -o ops --level ops -- "$CLIENT" messages "$CALL_LOG"
	printed_one_line recorded
	record -o forced --force-verbs -- "$CLIENT" messages "$CALL_LOG"
	printed_one_line recorded
	read_trace forced
	same "$(events setup_endpoint packets | count_equal_lines) $(events record_options force_verbs)" "2 headers 1"
}

@test "record sets no variable of the provider by default" {
	record -- env >recorded
	same "$(grep -E '^(FI|EFA|RDMAV|IBV)_' recorded | grep -vxFf <(env) | cut -d= -f1 | sort | paste -sd,)" \
		EFA_TP_RECORDER,FI_HOOK,FI_PROVIDER_PATH
}

@test "an empty trace is explained" {
	record -- true
	printed_one_line "recorded no traffic in efa-trace.out: true never opened libfabric" "next: efa-trace check"
	record -- mpirun --allow-run-as-root --mca oob_tcp_if_include lo -n 1 true
	printed_one_line "Open MPI may need \`--mca pml cm --mca mtl ofi\`"
	cc -static -x c -o static - <<<'int main(void) { return 0; }'
	record -- ./static
	printed_one_line "./static is linked statically"
	RECORD=(env SYSFS_PATH=/nowhere "$EFA_TRACE" record)
	run ! record -- fi_info -p efa
	printed_one_line "fi_info loaded libfabric but opened no provider" "no EFA NIC (--soft"
}

@test "a wrong value is wrong usage, and nothing runs" {
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr "$EFA_TRACE" record $arguments -- touch ran
		contains "$stderr" "$message"
	done <<-'END'
		--level all|give packets, ops or counters
		--delay soon|give a time such as
		--duration 0|give a time above 0
		--max-size 1K|a trace needs at least 256 KiB
		--buffer lots|give a size such as
		--ranks 3-1|give ranks such as
		--event post_send|give names such as efa:post_send
		--filter a --filter b|give one filter
		--stall 5|--stall needs --flight
		-o|-o needs a value
	END
	same "$(ls)" "$(ls -d separate-stderr* 2>/dev/null)"
}
