# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs alone, since it takes every CPU from the tests beside it.

load common

setup_file() {
	build_mpi_scenario
}

@test "64 ranks wait for one, and the diagnosis fits on a screen" {
	WITH_CALLS=1 FI_EFA_RX_SIZE=64 FI_EFA_TX_SIZE=64 STALL=3 diagnose_mpi_hang 64 absent
	first_finding_is no_progress 62
	same "$(jq -c '.positions[0] | [.processes, .call, .waiting_for]' findings.json)" '[63,"MPI_Allreduce",[62]]'
	contains "$(<findings.txt)" "ranks 0-61, 63 "
	fits_a_screen
}
