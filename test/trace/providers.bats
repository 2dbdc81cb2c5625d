#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# libfabric's tcp and shm providers, which need no NIC.
# Runs on each libfabric.

load common

@test "tcp under ofi_rxm: each message shows once" {
	check_scenario -p 'tcp;ofi_rxm' messages
	same "$(events setup_domain provider software | count_equal_lines)" "2 tcp;ofi_rxm 0"
	same "$(events setup_endpoint packets | count_equal_lines)" "2 no_card"
}

@test "reads and writes over tcp" {
	check_scenario -p tcp rma
}

@test "fi_cq_sread and fi_cq_sreadfrom" {
	check_scenario -p tcp -b messages
	# There is one wait_block for each interval, and not one for each read.
	(($(count wait_block) > 0 && $(count wait_block) < $(count op_end) / 2))
	check_scenario -p tcp -b -r -l messages
}

@test "an ID that the application gave a peer is not taken for its address" {
	start_session
	client run -p shm -r -u reopen
	stop_session
	[[ $(libfabric_version) == 1.17 ]] || contains "$(grep received "$CALL_LOG")" " 77 64 "
	same "$(count op_end)" 80
	same "$(count op_end peer=77)" 0
}

@test "shm: each message shows once" {
	check_scenario -p shm messages
	same "$(events setup_domain provider | count_equal_lines)" "2 shm"
}
