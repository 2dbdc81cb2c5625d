# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor on the hangs of hangs.c. Each runs in the settings that its test gives. With
# ALL_SETTINGS=1, each runs under every MPI, across the device and within a node.
# shellcheck disable=SC2016 # jq's variables.

load common

PROGRAM_SOURCE=$BATS_TEST_DIRNAME/hangs.c

# site_of COMMENT: prints the file and line that end with the comment.
site_of() {
	echo "hangs.c:$(grep -n "/\* $1 \*/$" "$PROGRAM_SOURCE" | cut -d : -f 1)"
}

# diagnose_hang_of SCENARIO MPI,LAUNCHER,PLACEMENT[,OPTION OF RECORD]...
diagnose_hang_of() {
	local settings
	IFS=, read -ra settings <<<"$2"
	echo "$1 under $2"
	use_mpi "${settings[0]}"
	build_mpi "$PROGRAM_SOURCE" -pthread -w
	export MPIR_CVAR_CH4_OFI_ENABLE_RMA=0
	LAUNCHER=${settings[1]} PLACEMENT=${settings[2]} record_mpi_hang 4 "${settings[@]:3}" -- "$APP" "$1"
	diagnose trace
	[[ -z ${KEEP-} ]] || cp -r trace "$KEEP/$1-$2"
}

# check_hang SCENARIO KIND RANK CALL COMMENT TEXT SETTINGS...: checks the first finding. TEXT is a
# pattern for its text.
check_hang() {
	local settings all=("${@:7}")
	[[ -z ${ALL_SETTINGS-} ]] || all=({openmpi,openmpi5,mpich}",mpirun,device" {openmpi,openmpi5,mpich}",srun,node")
	for settings in "${all[@]}"; do
		diagnose_hang_of "$1" "$settings"
		first_finding_is "$2" "$3"
		check_findings '.[0] | .call, .site' "$4 $(site_of "$5")"
		first_finding_says "$6"
	done
}

positions_are() {
	same "$(jq -r '[.positions[] | "\(.ranks) \(.call) \(.site) \(.waiting_for)"] | join("; ")' findings.json)" "$1"
}

@test "a skipped barrier" {
	check_hang skipped_barrier collective_mismatch 2 MPI_Allreduce allreduce "2 others called MPI_Barrier (*$(site_of barrier))" \
		openmpi,mpirun,device mpich,srun,node,--level=counters
	positions_are "[0,1,3] MPI_Barrier $(site_of barrier) [2]; [2] MPI_Allreduce $(site_of allreduce) [0,1,3]"
	grep -Eq "^ranks 0-1, 3  MPI_Barrier +[a-z_]+, $(site_of barrier) +waiting for rank 2$" findings.txt
	same "$(efa_trace query trace --format csv 'SELECT rank, caused_by, call FROM waits WHERE end_ns IS NULL AND rank != 2' |
		tail -n +2 | tr -d '\r' | xargs)" "0,2,MPI_Barrier 1,2,MPI_Barrier 3,2,MPI_Barrier"
}

@test "a barrier that is skipped on a sub-communicator" {
	check_hang skipped_in_pair collective_mismatch 2 MPI_Allreduce allreduce "has not called MPI_Barrier (*$(site_of 'barrier of a pair'))" \
		mpich,mpirun,pairs
}

@test "one of many equal collectives is skipped" {
	check_hang skipped_in_loop collective_mismatch 2 MPI_Finalize finalize "MPI_Allreduce 10 times, and rank 0 11" openmpi5,srun,device
}

@test "different roots" {
	check_hang different_roots collective_mismatch 2 MPI_Bcast bcast "rank 3 as its root*rank 0 as its root" openmpi,srun,node
}

@test "a wrong tag" {
	check_hang wrong_tag unmatched_message 2 MPI_Recv receive "MPI tag 42 from rank 1, which sent MPI tag 41*$(site_of send)" \
		openmpi,srun,device mpich,mpirun,node
}

@test "a wrong communicator" {
	check_hang wrong_communicator unmatched_message 2 MPI_Recv receive "on another communicator*MPI_Comm_dup" mpich,srun,device
}

@test "a skipped send is not taken for a wrong tag" {
	check_hang skipped_send deadlock 2 MPI_Recv receive "for rank 1 to send MPI tag 5" mpich,mpirun,node
}

@test "sends head to head" {
	check_hang head_to_head deadlock 0 MPI_Send "long send" "for rank 1 to receive MPI tag 42*2 cycles*MPI_Sendrecv" mpich,mpirun,device
	check_hang ssend deadlock 0 MPI_Ssend ssend "for rank 1 to receive MPI tag 42" openmpi5,mpirun,node,--flight
}

@test "probes that wait for each other" {
	check_hang probe deadlock 0 MPI_Probe probe "for rank 1 to send MPI tag 42" mpich,srun,pairs
}

@test "a receive from any rank, while all others are in a collective" {
	check_hang any_source deadlock 2 MPI_Recv receive "a message from any rank" openmpi,mpirun,device
}

@test "a missing fence" {
	check_hang missing_fence collective_mismatch 2 MPI_Allreduce allreduce "has not called MPI_Win_fence (*$(site_of fence))" openmpi,mpirun,device
}

@test "a lock that is never released" {
	check_hang lock_kept deadlock 2 MPI_Win_lock lock "has not released the lock" mpich,mpirun,node
}

@test "an early MPI_Finalize" {
	check_hang early_finalize rank_exited 2 MPI_Finalize finalize "Rank 3 waits in MPI_Recv" openmpi,mpirun,device
}

@test "a rank that is stuck on a mutex, or in a read" {
	STALL=3 check_hang mutex no_progress 2 pthread_mutex_lock mutex "outside MPI*from main" openmpi,mpirun,device
	positions_are "[0,1,3] MPI_Allreduce $(site_of allreduce) [2]; [2] pthread_mutex_lock $(site_of mutex) []"
	STALL=3 check_hang read_before_halo no_progress 2 read read "outside MPI" mpich,srun,node
	positions_are "[1,3] MPI_Waitall $(site_of waitall) [2]; [0] MPI_Allreduce $(site_of allreduce) [1,2,3]; [2] read $(site_of read) []"
}

@test "a rank that is stuck in Python" {
	[[ -n ${PYSPY-} ]] || skip "PYSPY names no py-spy"
	use_mpi mpich
	cat >stuck.py <<-'END'
		import threading
		from mpi4py import MPI
		def load_batch():
		    threading.Event().wait()
		MPI.COMM_WORLD.Barrier()
		print("under way", flush=True)
		if MPI.COMM_WORLD.rank == 1:
		    load_batch()
		MPI.COMM_WORLD.Barrier()
	END
	PATH=$PYSPY/bin:$PATH start_mpi 2 --flight -- "$MPI_PYTHON" stuck.py
	sleep 1
	snapshot=$(efa_trace snapshot trace)
	cancel_mpi
	diagnose "$snapshot"
	first_finding_is no_progress 1
	check_findings '.[0].site' stuck.py:4
	same "$(jq -r '.positions[] | select(.ranks == [0]) | "\(.call) \(.site)"' findings.json)" "MPI_Barrier stuck.py:9"
}

@test "ranks that compute, and test a receive now and then, are not stuck" {
	diagnose_hang_of computing mpich,mpirun,node
	problems_are
}

# calls_are ROWS: checks each rank's calls in `trace`, and that the doctor sees no mismatch in them.
calls_are() {
	same "$(efa_trace query trace --format csv "SELECT rank, call FROM mpi_sites WHERE call IN ('MPI_Bcast', 'MPI_Barrier')
		ORDER BY 1, 2" | tail -n +2 | tr -d '\r' | xargs)" "$1"
	diagnose trace
	check_findings 'map(select(.kind == "collective_mismatch")) | length' 0
}

@test "collectives are not mismatched if the ranks' tracing begins at different calls" {
	use_mpi openmpi
	build_mpi "$BATS_TEST_DIRNAME/own_fabric.c" -lfabric
	record --strict -o trace -- "${MPIRUN_SHM[@]}" -n 2 --mca osc pt2pt --mca mtl ^ofi "$APP" late
	calls_are "0,MPI_Barrier 0,MPI_Bcast 1,MPI_Barrier"
}

@test "nor if each process is a world by itself, as under torchrun" {
	use_mpi openmpi
	build_mpi "$BATS_TEST_DIRNAME/own_fabric.c" -lfabric
	OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self WORLD_SIZE=2 record --strict -o trace -- \
		sh -c 'RANK=0 "$0" alone && RANK=1 "$0" alone' "$APP"
	calls_are "0,MPI_Barrier"
}
