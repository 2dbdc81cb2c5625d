#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What only libfabric 2.x has: efa-direct, blocking waits on EFA, and a data path to turn off.

load common

setup() {
	prepare_jobs
	use_libfabric 2.1
}

@test "efa-direct: messages, whose packets have no header" {
	check_scenario -f efa-direct -q 3 -l messages
	same "$(events setup_endpoint packets | count_equal_lines)" "2 no_headers"
	same "$(events packet_recv type | count_equal_lines)" "10 none"
}

@test "efa-direct: reads and writes" {
	needs_nic_that_can write
	check_scenario -f efa-direct -q 3 -l rma
	same "$(count packet_read) $(count packet_write)" "9 12"
	same "$(events packet_remote_write len data | sort -n | paste -sd,)" \
		"24 0xBEEF,100000 0xBEEF,2097152 0xBEEF"
}

@test "efa-direct and dgram: a send with no context is marked as having no completion" {
	check_scenario -f efa-direct -q 3 -l no-context
	check_scenario -d -q 3 -l no-context
}

@test "efa-direct: a counter makes libfabric replace the CQ's ops table" {
	check_scenario -f efa-direct -q 3 -l counters
}

@test "efa-direct: fi_cq_sread sleeps on the device's completion channel" {
	use_libfabric 2.3
	needs_nic_that_can interrupts
	check_scenario -f efa-direct -q 3 -l -b messages
}

@test "the device writes with immediate data, on each of two NICs" {
	needs_nic_that_can write
	use_two_nics
	check_scenario stripes
	same "$(events packet_write card has_data len | count_equal_lines)" "20 0 1 65536,20 1 1 65536"
	same "$(events packet_remote_write card data | sort)" "$(events packet_write card data | sort)"
}

@test "--force-verbs turns data path direct off" {
	RUN_OPTIONS+=(--force-verbs)
	EFA_SOFT_DATA_PATH=direct check_scenario messages
	same "$(events setup_endpoint packets | count_equal_lines)" "2 headers"
	same "$(count packet_send type=EAGER_MSGRTM)" 10
}
