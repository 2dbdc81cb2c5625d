! SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
! Makes the same calls through each of the three Fortran interfaces.

subroutine by_header()
  implicit none
  include 'mpif.h'
  integer :: values(3), error
  values = 1
  call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! header
  if (error /= MPI_SUCCESS .or. any(values /= 2)) error stop 'mpif.h'
end subroutine

#ifdef HEADER_ONLY
program calls
  integer :: error
  call MPI_Init(error)
  call by_header()
  call MPI_Finalize(error)
end program
#else
subroutine by_module()
  use mpi
  implicit none
  integer :: sent(2), got(2), rank, status(MPI_STATUS_SIZE), error
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  sent = rank
  call MPI_Sendrecv(sent, 2, MPI_INTEGER, 1 - rank, 5, got, 2, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, status, error) ! module
  if (error /= MPI_SUCCESS .or. any(got /= 1 - rank) .or. status(MPI_TAG) /= 5) error stop 'use mpi'
end subroutine

program calls
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
  double precision, asynchronous :: values(4)
  call MPI_Init()
  call by_header()
  call by_module()
  values = 1
  call MPI_Ibcast(values, 4, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD, request) ! f08 start
  call MPI_Wait(request, MPI_STATUS_IGNORE) ! f08 wait
  call MPI_Finalize() ! f08 end
end program
#endif
