#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Beside a libfabric that has efa: probes of its own, no event is recorded twice.

load common

# record_with PRELOAD "BEGINS-OF-THE-STAND-IN ALL-BEGINS": fi_pingpong sends 11 messages from each
# end. The stand-in, rebuilt.c, adds one event in each process.
record_with() {
	start_session
	JOB_PRELOAD=$1 pingpong run -p efa -e rdm -S 64 -I 10
	stop_session
	same "$(count 'op_send.*')" 22
	same "$(count send_begin_msg_context msg_ctx=0xF00D) $(count send_begin_msg_context)" "$2"
}

@test "where libfabric's probes register first, the upstream events come from libfabric" {
	record_with "$BUILD/test/trace/.libs/rebuilt.so" "2 2"
}

@test "where our probes register first, the upstream events come from the plug-in" {
	record_with "$BUILD/test/trace/.libs/rebuilt.so $BUILD/prov/efa/.libs/libefa_tp.so" "0 22"
}
