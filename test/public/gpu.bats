# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Recordings of the real aws-ofi-nccl and NIXL. The expected values are from the traces' README.

load "$SOURCE/test/gpu/common"

# open_recording NAME [TRANSFERS BYTES]: diagnoses it, and checks its traffic.
open_recording() {
	TRACE=$SOURCE/../shared/traces/gpu/$1
	[[ -d $TRACE ]] || skip "other projects' traces are not in ../shared/traces/public"
	diagnose "$TRACE"
	run ! grep -q MPI findings.txt
	(($# == 1)) || transfers_are "$2" "$3"
}

@test "healthy jobs have no finding, even if they were killed while they computed" {
	open_recording healthy 1920 503316480
	check_findings length 0
	open_recording healthy-eager 3840 15728640
	check_findings length 0
	open_recording healthy-killed 96 25165824
	check_findings length 0
}

@test "a slow rank, for which each other waits about 5 s" {
	open_recording slow-rank 1920 503316480
	first_finding_is straggler 2
	check_findings 'map(.rank) | unique[]' 2
	same "$(rows_of 'SELECT rank, round(sum(end_ns - begin_ns) / 1e9) AS s FROM waits WHERE caused_by == 2
		GROUP BY 1')" "0 5 1 5 3 5"
}

@test "a stopped rank among 8, whose neighbour spins on its mailbox" {
	open_recording stopped-rank-8 708 185597952
	first_finding_is no_progress 5
	everyone_waits_for 5 8
}

@test "a stopped rank in a snapshot, with early completion, and with SENDRECV" {
	local name
	for name in snapshot ll sendrecv; do
		open_recording "stopped-rank-$name"
		first_finding_is no_progress 2
		everyone_waits_for 2 4
	done
	open_recording stopped-rank-ll 300 4915200
	open_recording stopped-rank-sendrecv 300 78643200
}

@test "a stopped receiver, while nobody polls" {
	open_recording stopped-receiver 96 25165824
	first_finding_is no_progress 1
}

@test "a killed rank" {
	open_recording killed-rank 292 76546048
	first_finding_is rank_exited 2
}
