# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs alone, since it takes every CPU from the tests beside it.

load common

setup_file() {
	build_mpi_scenario
}

@test "64 ranks wait for one, and the diagnosis fits on a screen" {
	FI_EFA_RX_SIZE=64 FI_EFA_TX_SIZE=64 STALL=3 diagnose_mpi_hang 64 absent
	first_finding_is no_progress 62
	check_findings '.[] | select(.kind == "unfinished_op") | .processes, .cause_rank' "63 62"
	contains "$(<findings.txt)" "0-61, 63."
	fits_a_screen
}
