# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The events of MPI calls, as babeltrace2 reads them.

load common

HERE=$SOURCE/test/mpi

build_workload() {
	build_mpi "$HERE/calls_workload.c" -D_GNU_SOURCE -pthread "$@"
}

# build_library SOURCE: sets LIBRARY.
build_library() {
	build_mpi "$HERE/$1" -shared -fPIC -Wl,-z,lazy
	LIBRARY=$APP
}

# of_rank RANK EVENT [FIELD[=VALUE]]...: as `events`, for one rank.
of_rank() {
	events "$2" "process=$(events setup_mpi "rank=$1" process | sort -u)" "${@:3}"
}

# totals RANK: prints each function's calls and bytes.
totals() {
	of_rank "$1" count_site last=1 call count bytes |
		awk '{ calls[$1] += $2; bytes[$1] += $3 } END { for (name in calls) print name, calls[name], bytes[name] }' | sort
}

# sites RANK SOURCE: prints the function, count and bytes of each site that is in SOURCE and on a
# line with a comment, and that comment. addr2line finds the line.
sites() {
	local pid call count bytes address binary offset place
	of_rank "$1" count_site last=1 pid call count bytes address | while read -r pid call count bytes address; do
		read -r offset binary < <(events record_symbol "pid=$pid" "address=$address" offset binary)
		place=$(addr2line -e "$binary" "$(printf %x $((offset - 1)))" | cut -d ' ' -f 1)
		[[ $place != */"$2":* ]] || sed -nE "${place##*:}s;.*(/\*|!) ([a-z0-9 ]*[a-z0-9])( \*/)?$;$call $count $bytes \2;p" "$HERE/$2"
	done | paste -sd,
}

# check_all MPI [OPTION OF RECORD]...: records the scenario `all` under a preloaded PMPI tool.
check_all() {
	local rank
	use_mpi "$1"
	build_library calls_counter.c
	build_workload
	run_mpi 4 "$APP" all | sort >untraced
	# shellcheck disable=SC2016 # For the rank's shell.
	record_mpi 4 "${@:2}" -- sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"' "$LIBRARY" "$APP" all | sort >traced
	same "$(wc -l <traced) $(<traced)" "4 $(<untraced)"
	read_trace trace
	for rank in 0 1 2 3; do
		same "$(totals "$rank")" "$(sort "counted-$rank")"
	done
	same "$(sites 1 calls_workload.c)" "MPI_Send 10 600 ring"
	same "$(events setup_mpi 'rank=[0-3]' library calls ranks | sort -u)" "${LIBRARY_NAME:-open_mpi} traced 4"
	# Each line is one identity, with the number of processes that found it, and its members.
	same "$(events setup_comm 'size=[2-4]' process comm window runs | sort -u | cut -d ' ' -f 2- | sort | uniq -c |
		awk '{ $2 = ""; print }' | tr -d '[],' | tr -s ' ' | sort | paste -sd,)" \
		"2 0 2 -2 2 ,2 0 3 -2 2 ,3 0 0 1 2 3 1 1 ,4 0 0 1 4 ,4 0 0 1 4 ,4 0 0 1 4 ,4 1 0 1 4 "
	same "$(count record_call role=lock)" 0
}

check_collectives_and_operations() {
	# Every member has an event for each collective, with the same number and root.
	same "$(events mpi_call call=MPI_Bcast comm number peer | sort | uniq -c | awk '{ print $1, $3, $4 }' | sort | paste -sd,)" \
		"2 1 2,2 1 3,3 1 3,4 2 2"
	same "$(events mpi_call call=MPI_Finalize comm number | count_equal_lines)" "4 0x1 16"
	same "$(events 'op_send(_inject)?' "site=$(of_rank 1 count_site last=1 call=MPI_Send count=10 site)" len | count_equal_lines)" "40 60"
}

@test "Open MPI 4: totals agree with a PMPI tool, which still sees every call, and results are unchanged" {
	check_all openmpi
	check_collectives_and_operations
}

@test "MPICH: the same, with no size limit" {
	# Even untraced, MPICH never ends a fence after a native RMA write on the software device.
	export MPIR_CVAR_CH4_OFI_ENABLE_RMA=0
	LIBRARY_NAME=mpich check_all mpich --max-size none
	check_collectives_and_operations
}

@test "Open MPI 5: the same with counters alone" {
	check_all openmpi5 --level counters
	same "$(count mpi_call)" 0
}

@test "a PMPI tool that is linked into the program sees every call, and so does the trace" {
	use_mpi openmpi
	build_workload "$HERE/calls_counter.c" -no-pie -fno-pie
	record_mpi 4 --level ops -- "$APP" all >out
	read_trace trace
	same "$(totals 0)" "$(sort counted-0)"
}

@test "a wildcard's event names the message, a loop of tests has one event, and rarer calls are right" {
	local mpi tests
	for mpi in openmpi mpich; do
		use_mpi "$mpi"
		build_workload
		record_mpi 4 -- "$APP" wildcards >out
		read_trace trace
		same "$(of_rank 0 mpi_call 'call=MPI_(Sendrecv|Waitany|Test)' call peer tag dest awaits | paste -sd,)" \
			"MPI_Sendrecv 3 21 3 other,MPI_Waitany 3 22 -1 recv,MPI_Test 3 23 -1 recv"
		tests=$(sed -n 's/^rank 0: //p' out)
		contains "$(totals 0)" "MPI_Test $((2 * tests)) 0"
		same "$(of_rank 0 mpi_call call=MPI_Test polls)" $((tests - 1000))
		same "$(totals 1 | grep -E '_init|Start' | paste -sd,)" "MPI_Recv_init 1 0,MPI_Send_init 1 0,MPI_Startall 3 48"
		same "$(events mpi_call call=MPI_Allreduce comm number bytes | count_equal_lines)" "4 0x0 0 -1"
		same "$(events mpi_call call=MPI_Reduce comm number peer | count_equal_lines | cut -d ' ' -f 1,3-)" "4 1 2"
	done
}

@test "threads that share a site are counted exactly, and so is a library that is loaded later" {
	use_mpi mpich
	build_library calls_library.c
	build_workload -Wl,-rpath,"${LIBRARY%/*}"
	record_mpi 2 -- "$APP" threads "${LIBRARY##*/}" >out
	same "$(sort out | paste -sd,)" "rank 0: 1,rank 1: 1"
	read_trace trace
	same "$(totals 1 | paste -sd,)" "MPI_Bcast 3 12,MPI_Finalize 1 0,MPI_Iprobe 60000 0"
	same "$(sites 1 calls_library.c)" "MPI_Bcast 3 12 later"
}

@test "a child that is forked during another thread's collective can load a library" {
	use_mpi mpich
	build_workload
	record_mpi 1 --level counters -- "$APP" forks >out
}

# check_positions LAST
check_positions() {
	position() {
		of_rank "$1" record_call "last=$last" 'role=(inside|polling|returned|request|lock)' time role call peer tag |
			awk '$1 != time { time = $1; text = "" } { $1 = ""; text = text "," substr($0, 2) } END { print substr(text, 2) }'
	}
	local last=$1
	same "$(position 0)" "inside MPI_Bcast 3 -1"
	same "$(position 1)" "inside MPI_Waitall 3 -1,request MPI_Irecv 3 41,request MPI_Irecv 3 42"
	same "$(position 2)" "polling MPI_Test 3 42,request MPI_Irecv 3 42"
	same "$(position 3)" "returned MPI_Win_lock 3 1,lock MPI_Win_lock 3 1"
	same "$(of_rank 0 record_call role=collective number=2 call end | sort -u)" "MPI_Bcast -1"
}

@test "a job that is killed leaves each rank's call, requests and locks" {
	use_mpi mpich
	build_workload
	record_mpi_hang 4 --level counters -- "$APP" hang
	read_trace trace
	check_positions 1
}

@test "so does a snapshot" {
	use_mpi openmpi
	build_workload
	start_mpi 4 --flight -- "$APP" hang
	sleep 1
	snapshot=$(efa_trace snapshot trace)
	cancel_mpi
	LOSSY=1 read_trace "$snapshot"
	check_positions 0
	same "$(of_rank 1 count_site call=MPI_Irecv count | paste -sd,)" 1,1
}

@test "a Fortran call's site is the user's line, in all three interfaces" {
	local mpi
	for mpi in openmpi openmpi5; do
		use_mpi "$mpi"
		build_mpi "$HERE/calls_fortran.F90" -ffree-line-length-none
		record_mpi 2 --level counters -- "$APP"
		read_trace trace
		same "$(sites 0 calls_fortran.F90)" \
			"MPI_Allreduce 1 12 header,MPI_Sendrecv 1 16 module,MPI_Ibcast 1 32 f08 start,MPI_Wait 1 0 f08 wait,MPI_Finalize 1 0 f08 end"
	done
	# The modules of conda-forge's MPICH need a later gfortran than Debian's.
	use_mpi mpich
	build_mpi "$HERE/calls_fortran.F90" -DHEADER_ONLY
	record_mpi 2 --level counters -- "$APP"
	read_trace trace
	same "$(sites 0 calls_fortran.F90)" "MPI_Allreduce 1 12 header"
}

@test "a C++ exception passes through a call, and later calls are traced" {
	use_mpi openmpi
	build_mpi "$HERE/calls_exception.cc"
	record_mpi 2 --level counters -- "$APP"
	read_trace trace
	same "$(sites 0 calls_exception.cc)" "MPI_Reduce 1 4 caught,MPI_Finalize 1 0 end"
}

@test "mpi4py's calls are traced, also their large-count variants" {
	local mpi
	for mpi in openmpi5 mpich; do
		use_mpi "$mpi"
		record_mpi 2 --level counters -- "$MPI_PYTHON" -c 'if 1:
			from mpi4py import MPI
			import array
			values = array.array("i", [1] * 6)
			counts = [1, 2] if MPI.COMM_WORLD.rank else [3, 1]
			MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, values)
			MPI.COMM_WORLD.Alltoallv([values, counts], [array.array("i", values), counts])
			assert list(values) == [2] * 6'
		read_trace trace
		same "$(totals 1 | grep '^MPI_All' | paste -sd,)" "MPI_Allreduce 1 24,MPI_Alltoallv 1 12"
	done
}

@test "--no-mpi-calls leaves calls untraced, and the trace says so" {
	use_mpi openmpi
	build_workload
	record_mpi 4 --no-mpi-calls -- "$APP" wildcards >out
	read_trace trace
	same "$(events setup_mpi process library calls | sort -u | cut -d ' ' -f 2- | count_equal_lines)" "4 open_mpi off"
	same "$(count 'mpi_call|count_site|record_call|setup_site|setup_comm')" 0
	same "$(events 'op_(send|send_inject|recv)' site | sort -u)" 0
}

@test "the trace tells a process without MPI from one with an unknown MPI, which is never called" {
	record -o none -- "$CLIENT" messages "$CALL_LOG"
	read_trace none
	same "$(events setup_mpi library calls rank | sort -u)" "none unsupported -1"

	echo 'void PMPI_Init(void) {} void PMPI_Get_library_version(void) { __builtin_trap(); }' |
		gcc -shared -fPIC -o libother.so -x c -
	# shellcheck disable=SC2016 # For the command's shell.
	record -o unknown -- sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"' "$PWD/libother.so" "$CLIENT" messages "$CALL_LOG.2"
	read_trace unknown
	same "$(events setup_mpi library calls file | sort -u)" "unknown unsupported $PWD/libother.so"
}

@test "each signature in the table of functions fits the function's prototype" {
	use_mpi mpich
	gcc -D_GNU_SOURCE -I"$BUILD" -I"$BUILD/prov/efa/src" -I"$SOURCE/prov/efa/src" -o signatures "$HERE/calls_signatures.c" -ldl
	tr -s ' \n' ' ' <"$MPI_PREFIX/include/mpi_proto.h" | grep -oE '\bMPI_[A-Z][a-z_]+\([^)]*\)' | sort -u | ./signatures >checked
	same "$(grep -v '^ok$' checked)" "of $(grep -c '^ok$' checked)"
}
