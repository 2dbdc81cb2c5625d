# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What libfabric's events alone show of each MPI, which is known by its library and not by its
# launcher. The programs are tags.c and ../doctor/scenario_mpi.c.
# shellcheck disable=SC2016 # Programs of jq.

load common
load ../counters/top

ask() {
	efa_trace query trace --format csv "$1" | tr -d '\r' | tail -n +2 | paste -sd ' '
}

# diagnose_from_tags MPI RANKS SCENARIO [OPTION OF RECORD]...
diagnose_from_tags() {
	use_mpi "$1"
	build_mpi "$SOURCE/test/doctor/scenario_mpi.c"
	record_mpi_hang "$2" --no-mpi-calls "${@:4}" -- "$APP" "$3"
	diagnose trace
}

# MPICH halves the buffer of an MPI_Allreduce.
IN_COLLECTIVE='bytes IN (500, 501, 1000, 1001, 1002, 1003)'
ITS_CALL="CASE bytes WHEN 1000 THEN 'MPI_Bcast' WHEN 1002 THEN 'MPI_Gather' WHEN 1003 THEN 'MPI_Alltoall'
	ELSE 'MPI_Allreduce' END"

# decodes_tags MPI NAME
decodes_tags() {
	use_mpi "$1"
	build_mpi "$SOURCE/test/mpi/tags.c"
	LAUNCHER=srun record_mpi 2 --no-mpi-calls -- "$APP" collectives
	same "$(report '.runtimes | join(",")')" "$2"
	same "$(ask 'SELECT mpi_tag FROM messages WHERE bytes = 777 ORDER BY send_ns')" "1 70000"
	same "$(ask "SELECT DISTINCT mpi_tag < 0 FROM messages WHERE $IN_COLLECTIVE")" 1
	same "$(ask "SELECT DISTINCT call IS $ITS_CALL AS fits FROM waits JOIN messages ON message_id = id WHERE $IN_COLLECTIVE")" 1
	same "$(report '"\(.unjoined_sends) \(.unjoined_receives) \(.unfinished.recv)"')" "0 0 0"
	# The two acknowledgements are no data.
	same "$(ask 'SELECT (SELECT count(*) FROM messages) - count(*) FROM transfers')" 2
}

@test "Open MPI's tags are decoded under srun" {
	decodes_tags openmpi "Open MPI"
}

@test "so are those of Open MPI 5" {
	decodes_tags openmpi5 "Open MPI"
}

@test "so are MPICH's, whose 8 buffers on each rank are not unfinished" {
	decodes_tags mpich MPICH
	same "$(report .standing)" 16
}

@test "a program without MPI under mpirun has no MPI tags, and gets no advice on MPI" {
	use_mpi openmpi
	mkdir logs
	SCENARIO=wrong_tag REPLY=1 record_mpi 2 -- bash -c \
		'SLURM_PROCID=$OMPI_COMM_WORLD_RANK SLURM_NTASKS=2 exec "$@"' sh "$BUILD/test/bin/scenario" logs || true
	diagnose trace
	problems_are unmatched_message:1 deadlock:0 unfinished_op:1
	first_finding_says "for tag 42 from rank 0, which sent tag 41"
	run ! grep -E 'MPI|communicator|collective' findings.txt
	same "$(ask 'SELECT count(*) > 0, count(mpi_tag) FROM messages')" 1,0
}

@test "the rank is MPI's where the environment has another, but not where each process is alone" {
	use_mpi mpich
	build_mpi "$SOURCE/test/mpi/tags.c"
	record_mpi 2 -- env TORCHELASTIC_RUN_ID=1 RANK=5 WORLD_SIZE=6 "$APP" collectives
	same "$(ask 'SELECT DISTINCT src_rank, dst_rank FROM messages WHERE bytes = 777')" 0,1
	same "$(report .ranks)" 2
	build_mpi "$SOURCE/test/doctor/scenario_mpi.c"
	record_mpi 1 -- env TORCHELASTIC_RUN_ID=1 RANK=5 WORLD_SIZE=6 "$APP" farm
	same "$(ask 'SELECT DISTINCT rank FROM endpoints')" 5
}

@test "MPICH: the wrong tag, while a barrier's messages wait at the same rank" {
	BARRIER=1 diagnose_from_tags mpich 4 wrong_tag
	first_finding_is unmatched_message 3
	first_finding_says "Rank 3 has waited * for MPI tag 42 from rank 2, which sent MPI tag 41"
	run ! grep -E 'untagged|0x' findings.txt
}

@test "MPICH: MPI_Send head to head" {
	LAUNCHER=srun diagnose_from_tags mpich 2 long_head_to_head
	first_finding_is deadlock 0
	first_finding_says "Rank 0 waits for its send of 1 MiB with MPI tag 42 to rank 1; rank 1 waits for its send"
	run ! grep untagged findings.txt
}

@test "MPICH: MPI_Ssend head to head" {
	diagnose_from_tags mpich 2 head_to_head
	first_finding_is deadlock 0
	first_finding_says "Rank 0 waits for rank 1 to match its MPI_Ssend with tag 42"
}

@test "MPICH: top and counters tell the one receive that waits from the 8 buffers" {
	use_mpi mpich
	build_mpi "$SOURCE/test/doctor/scenario_mpi.c"
	start_mpi 2 --no-mpi-calls --level counters -- "$APP" cycle
	eventually eval '[[ $(rows ".[] | [.rank, .pending, .standing] | @csv" --by rank) == "0,1,8 1,1,8" ]]'
	sleep 1
	cancel_mpi
	same "$(report '"\(.unfinished.recv) \(.standing)"')" "2 16"
	diagnose trace
	first_finding_is deadlock 0
	first_finding_says "Rank 0 waits for MPI tag 42 from rank 1"
}

# MPI gives a thread's nth message to the nth receive of its partner.
@test "MPICH: threads that each have a tag are joined, without packets" {
	use_mpi mpich
	build_mpi "$SOURCE/test/mpi/tags.c"
	record_mpi 2 --no-mpi-calls --level ops -- "$APP" threads
	same "$(ask 'SELECT count(*), sum(sent = received), count(DISTINCT mpi_tag) FROM (SELECT mpi_tag,
		rank() OVER (PARTITION BY src_rank, mpi_tag ORDER BY src_op) AS sent,
		rank() OVER (PARTITION BY src_rank, mpi_tag ORDER BY dst_op) AS received
		FROM messages WHERE mpi_tag >= 100)')" 400,400,4
}

@test "MPICH: each message is joined to the receive that got it, also from any source" {
	use_mpi mpich
	build_mpi "$SOURCE/test/messages/serial_mpi.c"
	cp "$APP" "$BATS_FILE_TMPDIR"
	choose_launcher 4
	# shellcheck disable=SC2034 # For check_mpi.
	MPIRUN=("${LAUNCH[@]}")
	check_mpi 4 ops
}
