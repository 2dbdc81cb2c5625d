# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What `efa-trace check` says of the kernel.

load ../lib
load cli

@test "only a kernel without pidfd_open gets a note" {
	# The check of LTTng is irrelevant here, so make it fail at once.
	export LTTNG_SESSIOND_PATH=/nowhere TMPDIR=$PWD
	cc -o old_kernel "$BATS_TEST_DIRNAME/old_kernel.c"
	run with_sanitizer_runtime ./old_kernel "$EFA_TRACE" check --soft 3>&-
	contains "$output" "kernel         note  pidfd_open: Function not implemented, so "
	run efa_trace check --soft 3>&-
	contains "$output" "locked memory"
	[[ $output != *pidfd_open* ]]
}
