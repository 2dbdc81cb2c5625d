# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Tests of `efa-trace check`.
# Runs on each libfabric.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

check() {
	"${LIMITED[@]}" env TMPDIR="$PWD" SYSFS_PATH="$PWD/sys" "$EFA_TRACE" check "$@" 3>&-
}

# verdicts: prints the results of the six checks in $output.
verdicts() {
	head -n 6 <<<"$output" | cut -c16-20 | tr -d ' ' | paste -sd' '
}

@test "with the software device all is well, and nothing is left behind" {
	run -0 check --soft
	same "$(head -n 6 <<<"$output" | cut -c1-14 | sed 's/ *$//' | paste -sd,)" \
		"NIC,libfabric,plug-in,LTTng,/dev/shm,locked memory"
	same "$(verdicts)" "ok ok ok ok ok ok"
	contains "${lines[1]}" " $(libfabric_version) (/"
	same "${lines[6]}" "Tracing will work here: efa-trace record --soft -- CMD"
	same "$(ls -A)" ""
}

@test "no NIC, and a low limit on locked memory" {
	ulimit -l 64
	run -1 check
	same "$(verdicts)" "FAIL ok ok ok ok note"
	contains "${lines[0]}" --soft
	contains "${lines[5]}" "64 KiB, so registering memory may fail: use \`ulimit -l unlimited\`"
}

@test "a NIC that libfabric cannot open" {
	mkdir -p sys/drivers/efa sys/class/infiniband/rdmap0s6/device
	ln -s "$PWD/sys/drivers/efa" sys/class/infiniband/rdmap0s6/device/driver
	run -1 check
	contains "${lines[0]}" "ok    1 found"
	contains "${lines[1]}" FAIL
	contains "${lines[1]}" /dev/infiniband
}

@test "another provider, a broken libfabric, and no lttng-tools" {
	FI_PROVIDER=tcp run -1 check --soft
	contains "${lines[1]}" "FI_PROVIDER=tcp: unset that"
	echo "no library at all, though long enough to be taken for the start of one" >libfabric.so.1
	LD_LIBRARY_PATH=$PWD run -1 check --soft
	same "$(verdicts)" "ok FAIL note ok ok ok"
	LTTNG_SESSIOND_PATH=/nowhere run -1 check --soft
	same "$(verdicts)" "ok ok ok FAIL ok ok"
	contains "${lines[3]}" "install lttng-tools"
}

@test "a small /dev/shm" {
	needs_root
	wrap_commands_in unshare --mount sh -c 'mount -t tmpfs -o size=64M none /dev/shm && exec "$@"' sh
	run -0 check --soft
	same "$(verdicts)" "ok ok ok ok note ok"
	contains "${lines[4]}" --shm-size
}
