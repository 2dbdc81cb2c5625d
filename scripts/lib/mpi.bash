# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Options that run Open MPI on one machine, through libfabric's EFA provider. Debian's Open MPI does
# not choose that provider by default.

# shellcheck disable=SC2034 # For the scripts.
MPIRUN=(mpirun --allow-run-as-root --oversubscribe --mca pml cm --mca mtl ofi
	--mca mtl_ofi_provider_include efa --mca btl self)

is_open_mpi_4() {
	[[ $(mpirun --version 2>&1) == *") 4."* ]]
}

# MPI_Win_create() needs pt2pt, which Debian turns off. Open MPI 5 fails with either option: it has
# no pt2pt, and its launcher cannot be restricted to loopback.
! is_open_mpi_4 || MPIRUN+=(--mca osc pt2pt --mca oob_tcp_if_include lo)

# For efa-trace-mpi, whose ranks talk through shared memory. Open MPI 5 has no --quiet.
MPIRUN_SHM=(mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca mpi_yield_when_idle 1)
if is_open_mpi_4; then
	MPIRUN_SHM+=(--quiet --mca btl 'self,vader' --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0)
else
	MPIRUN_SHM+=(--mca btl 'self,sm')
fi
