# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Builds a program with one of three MPI libraries, and records it. A test calls use_mpi first, and
# may set these two variables for any later call:
#   LAUNCHER   mpirun (the default), with `record` around the launcher; or srun, with `record` around
#              each rank, and the variables that Slurm would give it
#   PLACEMENT  device (the default), where every message crosses the device; node, where all ranks
#              share a node; or pairs, where ranks 0 and 1 share one node, 2 and 3 the next
# shellcheck disable=SC2034 # The bats files use the variables.

load "$SOURCE/test/doctor/common"

# use_mpi openmpi | openmpi5 | mpich: the first is the system's. Sets MPI to the name, MPI_PREFIX to
# its installation, and MPI_PYTHON to a Python with mpi4py, which the system's may lack.
use_mpi() {
	MPI=$1 MPI_PREFIX=''
	case $1 in
	openmpi) MPI_PREFIX=$(dirname "$(dirname "$(command -v mpirun)")") ;;
	openmpi5) [[ ${MPI_PREFIX:=${OPENMPI5-}} ]] || skip "OPENMPI5 names no Open MPI 5" ;;
	mpich) [[ ${MPI_PREFIX:=${MPICH-}} ]] || skip "MPICH names no MPICH" ;;
	*) fail "there is no MPI named $1" || return ;;
	esac
	MPI_PYTHON=$MPI_PREFIX/bin/python3
	[[ -x $MPI_PREFIX/bin/mpicc ]]
}

# build_mpi SOURCE [ARGUMENT OF THE COMPILER]...: compiles C, C++ or Fortran with debug information,
# and sets APP to the program. The tests of a file share it, if they give the same arguments.
build_mpi() {
	local wrapper=mpicc name=${1##*/} directory
	[[ $1 != *.@(cc|cpp) ]] || wrapper=mpicxx
	[[ $1 != *.@(f|f90|F90) ]] || wrapper=mpifort
	directory=$BATS_FILE_TMPDIR/$MPI-$(cksum <<<"$*" | cut -d ' ' -f 1)
	APP=$directory/${name%.*}
	[[ ! -x $APP ]] || return 0
	mkdir -p "$directory"
	# conda-forge's wrappers name compilers of its own, and MPICH's sets no run path.
	env {MPICH,OMPI}_CC=gcc {MPICH,OMPI}_CXX=g++ {MPICH,OMPI}_FC=gfortran "$MPI_PREFIX/bin/$wrapper" \
		-g -O1 -o "$APP" "$@" -Wl,-rpath,"$MPI_PREFIX/lib" -Wl,--allow-shlib-undefined
}

# choose_launcher RANKS: sets the array LAUNCH to the MPI's launcher, with all options but -n.
choose_launcher() {
	case $MPI in
	openmpi) LAUNCH=("${MPIRUN[@]}" --bind-to none --mca odls_base_sigkill_timeout 0) ;;
	openmpi5)
		# Its one-sided calls use shared memory, whatever the placement.
		LAUNCH=("$MPI_PREFIX/bin/mpirun" --allow-run-as-root --oversubscribe --bind-to none --mca pml cm
			--mca mtl ofi --mca opal_common_ofi_provider_include efa --mca btl 'self,sm' --mca osc ^ucx)
		;;
	mpich)
		LAUNCH=(env MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=efa)
		case ${PLACEMENT:-device} in
		device) LAUNCH+=(MPIR_CVAR_NOLOCAL=1) ;;
		pairs) LAUNCH+=(MPIR_CVAR_NUM_CLIQUES=$(($1 / 2)) MPIR_CVAR_CLIQUES_BY_BLOCK=1) ;;
		esac
		LAUNCH+=("$MPI_PREFIX/bin/mpiexec" -launcher fork -iface lo)
		;;
	esac
}

# mpi_launcher RANKS: sets LAUNCH to a command prefix that starts the ranks.
mpi_launcher() {
	choose_launcher "$1"
	LAUNCH+=(-n "$1" "$SOURCE/test/mpi/start-rank" "${LAUNCHER:-mpirun}" "${PLACEMENT:-device}")
}

# mpi_recorder RANKS [OPTION OF RECORD]... -- COMMAND...: sets LAUNCH to a whole command, which
# records into `trace`.
mpi_recorder() {
	local recorder=("${RECORD[@]}" --strict -o trace)
	mpi_launcher "$1"
	shift
	while [[ $1 != -- ]]; do recorder+=("$1") && shift; done
	if [[ ${LAUNCHER-} == srun ]]; then
		LAUNCH+=("${recorder[@]}" "$@")
	else
		LAUNCH=("${recorder[@]}" -- "${LAUNCH[@]}" "${@:2}")
	fi
	rm -rf trace
}

# run_mpi RANKS COMMAND...: runs the job on the software device, untraced.
run_mpi() {
	mpi_launcher "$1"
	"${LIMITED[@]}" "$EFA_TRACE" soft -- "${LAUNCH[@]}" "${@:2}" 3>&-
}

# record_mpi RANKS [OPTION OF RECORD]... -- COMMAND...: returns the job's status once `trace` is
# complete. The job's stderr goes to the file `stderr.txt`.
record_mpi() {
	local status=0
	mpi_recorder "$@"
	"${LIMITED[@]}" "${LAUNCH[@]}" 2>stderr.txt 3>&- || status=$?
	eventually nothing_runs || return
	((status == 0)) || cat stderr.txt >&2
	return "$status"
}

# MPICH does not buffer stdout, so two ranks may share a line.
are_under_way() {
	(($(grep -o 'under way' out | wc -l) >= $1))
}

# start_mpi RANKS [OPTION OF RECORD]... -- COMMAND...: records in the background, and returns once
# each rank has printed "under way". The job's output goes to the files `out` and `stderr.txt`.
start_mpi() {
	mpi_recorder "$@"
	in_background "${LAUNCH[@]}"
	WAIT_SECONDS=90 eventually are_under_way "$1" || fail "its stderr: $(<stderr.txt)"
}

# Ends the job of start_mpi as a scheduler would, and returns once `trace` is complete.
cancel_mpi() {
	kill -TERM "$PID"
	wait "$JOB" || (($? != 124))
	eventually nothing_runs
}

# record_mpi_hang RANKS [OPTION OF RECORD]... -- COMMAND...: lets the job hang for STALL seconds.
record_mpi_hang() {
	start_mpi "$@"
	sleep "${STALL:-1}"
	cancel_mpi
}
