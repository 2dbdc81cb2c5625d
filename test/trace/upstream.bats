#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The upstream events, recorded from the unmodified EFA provider.
# Runs on each libfabric.

load common

# fi_pingpong sends one message each way in each iteration, and one more when it finishes.
@test "each message of a ping-pong has its begin, its post and its completions" {
	unset FI_EFA_RX_SIZE FI_EFA_TX_SIZE
	start_session
	run -0 pingpong run -p efa -e rdm -c -S 64 -I 100
	contains "$output" "=100"
	stop_session
	same "$(events send_begin_msg_context vpid | sort | uniq -c | awk '{ print $1 }' | count_equal_lines)" "2 101"
	same "$(count recv_begin_msg_context)" 202
	# fi_pingpong leaves room for the provider's header before each message.
	local prefix
	prefix=$(events setup_endpoint prefix | sort -u)
	same "$(count 'op_send(_inject)?' "len=$((prefix + 64))")" 200

	# Handshakes and resends add posts. Each post has one completion with its wr_id.
	local extra=$(($(count packet_send type=HANDSHAKE) + $(count packet_error 'type=EAGER.*')))
	(($(count post_send) >= 202 && $(count post_send) <= 202 + extra))
	same "$(events handle_tx_completion vpid wr_id | count_equal_lines)" "$(events post_send vpid wr_id | count_equal_lines)"
	same "$(count handle_completion opcode=0x0)" "$(count post_send)"
	same "$(count handle_completion opcode=0x80)" "$(count handle_rx_completion)"
	(($(count handle_rx_completion) >= 202))
	same "$(comm -23 <(events handle_rx_completion vpid wr_id | sort -u) \
		<(events post_recv vpid wr_id | sort -u))" ""
}

@test "a message's begin comes before its post, and the post before its completion" {
	start_session efa:send_begin_msg_context,efa:post_send,efa:handle_tx_completion
	client run -d -q 3 -l reopen
	stop_session
	local pid
	read -r pid _ <"$CALL_LOG"
	same "$(events '.*' "vpid=$pid" event | paste - - - | count_equal_lines)" \
		$'20 send_begin_msg_context\tpost_send\thandle_tx_completion'
}

@test "begins and posts carry the application's context" {
	start_session
	client run rma
	stop_session
	local kind
	for kind in read write; do
		same "$(events "${kind}_begin_msg_context" msg_ctx addr | sort)" \
			"$(awk -v kind=$kind '$2 == kind { print $3, "0x0" }' "$CALL_LOG" | sort)"
	done
	same "$(events post_read 'context=0x[^0].*' context | sort -u)" \
		"$(awk '$2 == "read" { print $3 }' "$CALL_LOG" | sort -u)"
}

@test "a send's post carries the send's context" {
	start_session
	client run -d -q 3 -l reopen
	stop_session
	local pid contexts
	read -r pid _ <"$CALL_LOG"
	contexts=$(awk -v pid="$pid" '$1 == pid && $2 == "send" { print $3 }' "$CALL_LOG")
	[[ $contexts == 0x[^0]* ]]
	same "$(events send_begin_msg_context "vpid=$pid" msg_ctx)" "$contexts"
	same "$(events post_send "vpid=$pid" context)" "$contexts"
}

@test "a refused call fires no begin" {
	start_session
	run -0 client run waits
	stop_session
	[[ $output =~ sent\ ([0-9]+),\ refused\ [0-9]{4,} ]]
	# Each process also sends one message before those.
	same "$(count send_begin_msg_context)" $((BASH_REMATCH[1] + 2))
}

@test "fi_pingpong passes its data check at all sizes, on rdm and dgram endpoints" {
	local type
	for type in rdm dgram; do
		start_session
		run -0 pingpong run -p efa -e $type -c -S all -I 2
		contains "$output" "8k "
		stop_session
		trace_is_sound
		same "$(events setup_endpoint type | count_equal_lines)" "2 $type"
	done
}

@test "lttng list --userspace shows the events of a running program" {
	client run late >output &
	eventually grep -q open output
	run -0 lttng list --userspace
	touch "$CALL_LOG.open" "$CALL_LOG.used"
	wait $!
	contains "$output" "efa:send_begin_msg_context (loglevel: TRACE_INFO (6))"
	contains "$output" "efa:op_send (loglevel: TRACE_INFO (6))"
}
