# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The plug-in inside Debian's arm64 libfabric, under qemu. This machine's LTTng records it.

load "$SOURCE/test/trace/common"

ARM=$SOURCE/build/arm

# Replaces job() of jobs.bash, because `efa-trace run` cannot start a program of another
# architecture.
job() {
	local settings=(-E "LD_PRELOAD=$BUILD/qemu_gaps.so:$ARM/soft/.libs/libefa_soft.so")
	[[ $1 == soft ]] || settings+=(-E FI_HOOK=efa_tp -E "FI_PROVIDER_PATH=$ARM/prov/efa/.libs")
	timeout -k 5 200 "$QEMU" -L "$SYSROOT" "${settings[@]}" "$ARM/${2#"$BUILD"/}" "${@:3}" 3>&-
}

@test "on aarch64, tracing changes no result, and records each operation and packet" {
	for scenario in messages rma; do
		check_scenario "$scenario"
		(($(count 'packet_send.*') > 0 && $(count 'packet_recv.*') > 0))
	done
}
