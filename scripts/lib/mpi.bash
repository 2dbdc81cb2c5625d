# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Open MPI on one machine, through libfabric's EFA provider. Debian's must be told to use it.

# shellcheck disable=SC2034 # For the scripts.
MPIRUN=(mpirun --allow-run-as-root --oversubscribe --mca pml cm --mca mtl ofi
	--mca mtl_ofi_provider_include efa --mca btl self)

is_open_mpi_4() {
	[[ $(mpirun --version 2>&1) == *") 4."* ]]
}

# MPI_Win_create() needs pt2pt, which Debian turns off. Either option stops Open MPI 5: it has no
# pt2pt, and its launcher refuses to be held to loopback.
! is_open_mpi_4 || MPIRUN+=(--mca osc pt2pt --mca oob_tcp_if_include lo)

# For efa-trace-mpi, whose ranks talk through shared memory. Open MPI 5 has no --quiet.
MPIRUN_SHM=(mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca mpi_yield_when_idle 1)
if is_open_mpi_4; then
	MPIRUN_SHM+=(--quiet --mca btl 'self,vader' --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0)
else
	MPIRUN_SHM+=(--mca btl 'self,sm')
fi
