#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# libfabric opens every plug-in in its directory, which includes ours if the two share a prefix.
# Runs on each libfabric.

load common

PLUGIN_DIRECTORY=$BUILD/prov/efa/.libs

# run_client PROVIDER-PATH [VARIABLE=VALUE]...: prints which of our libraries and LTTng's it loads.
run_client() {
	rm -f "$CALL_LOG" loader.*
	job soft env -u FI_HOOK "FI_PROVIDER_PATH=$1" "${@:2}" LD_DEBUG=files LD_DEBUG_OUTPUT=loader \
		"$BUILD/test/bin/client" -p tcp messages "$CALL_LOG" >/dev/null 2>errors || return
	sed -nE 's,.*calling init: .*/(libefa_tp[^.]*|liblttng-ust)\.so.*,\1,p' loader.* | LC_ALL=C sort -u | xargs
}

EVERYTHING="libefa_tp libefa_tp-fi libefa_tp_hook liblttng-ust"

@test "a program that does not ask for the hook loads nothing of LTTng" {
	start_session
	for hooks in '' perf efa_tp2 'efa;tp'; do
		same "$(run_client "$PLUGIN_DIRECTORY" ${hooks:+"FI_HOOK=$hooks"})" libefa_tp-fi
		grep -q ' send ' "$CALL_LOG"
	done
	lttng stop >/dev/null
	same "$(find "$TRACE" -name metadata)" ""
}

@test "FI_HOOK alone traces a program, in each spelling that libfabric takes" {
	for hooks in efa_tp 'EFA_TP;perf' 'absent;ofi_hook_efa_tp'; do
		start_session
		same "$(run_client "$PLUGIN_DIRECTORY" "FI_HOOK=$hooks")" "$EVERYTHING"
		stop_session
		trace_matches_call_log
	done
}

# A test cannot write libfabric.conf, whose path is fixed. To the same effect, another plug-in
# clears FI_HOOK once libfabric has read it.
@test "a hook that is requested without FI_HOOK, as from libfabric.conf, also traces a program" {
	mkdir first
	cc -shared -fPIC -o first/libclear-fi.so -xc - <<<'#include <stdlib.h>
		__attribute__((constructor)) static void clear(void) { unsetenv("FI_HOOK"); }'
	start_session
	same "$(run_client "first:$PLUGIN_DIRECTORY" FI_HOOK=efa_tp)" "$EVERYTHING"
	stop_session
	trace_matches_call_log
}

@test "where the hook's library is missing, the program runs untraced and efa-trace names the file" {
	mkdir copy
	(cd "$BUILD" && cp -a --parents efa-trace prov/efa/.libs/libefa_tp-fi.so "$OLDPWD/copy")
	same "$(run_client copy/prov/efa/.libs FI_HOOK=efa_tp)" libefa_tp-fi
	same "$(<errors)" ""
	grep -q ' send ' "$CALL_LOG"
	run -1 copy/efa-trace env
	contains "$output" "libefa_tp_hook.so is missing"
}
