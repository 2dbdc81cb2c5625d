# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The user's own preloads, hooks and providers survive soft and run.

load ../lib
load cli

# Copies the system's libfabric into own/, to act as a second installation.
own_libfabric() {
	mkdir own
	cp "$(ldd "$(command -v fi_info)" | awk '$1 == "libfabric.so.1" { print $3 }')" own
}

@test "LD_PRELOAD is kept, ahead of the software device" {
	build_stub_library one.so
	build_stub_library two.so
	same "$(LD_PRELOAD="$HERE/one.so $HERE/two.so" variable_under LD_PRELOAD soft)" \
		"$HERE/one.so $HERE/two.so:$SOFT_DEVICE"
	same "$(LD_PRELOAD=$HERE/one.so variable_under LD_PRELOAD run --soft)" "$HERE/one.so:$SOFT_DEVICE"
	same "$(LD_PRELOAD=$HERE/one.so variable_under LD_PRELOAD run)" "$HERE/one.so"
}

@test "FI_HOOK is kept, behind our hook" {
	same "$(FI_HOOK='perf;debug' variable_under FI_HOOK run)" 'efa_tp;perf;debug'
	same "$(FI_HOOK=efa_tp2 variable_under FI_HOOK run)" 'efa_tp;efa_tp2'
	same "$(FI_HOOK='' variable_under FI_HOOK run)" efa_tp
	same "$(FI_HOOK=perf variable_under FI_HOOK soft)" perf
}

@test "a FI_HOOK that names our hook is left alone" {
	same "$(FI_HOOK='perf;efa_tp' variable_under FI_HOOK run)" 'perf;efa_tp'
}

@test "libfabric still loads the providers of FI_PROVIDER_PATH" {
	build_stub_library "my providers/libmine-fi.so"
	FI_PROVIDER_PATH="$HERE/my providers" FI_LOG_LEVEL=info run -0 efa_trace run -- fi_info -l
	contains "$output" "loaded libmine-fi.so"
	contains "$output" "registering provider: ofi_hook_efa_tp"
}

@test "a FI_PROVIDER_PATH with directories gains only the plug-in's directory, and keeps its @" {
	same "$(FI_PROVIDER_PATH=/a:/b variable_under FI_PROVIDER_PATH run)" "/a:/b:$PLUGIN_DIRECTORY"
	same "$(FI_PROVIDER_PATH=@/a variable_under FI_PROVIDER_PATH run)" "@/a:$PLUGIN_DIRECTORY"
}

@test "libfabric's default directory is kept wherever libfabric would have searched it" {
	ours=$(default_directory):$PLUGIN_DIRECTORY
	same "$(variable_under FI_PROVIDER_PATH run)" "$ours"
	same "$(FI_PROVIDER_PATH='' variable_under FI_PROVIDER_PATH run)" "$ours"
	same "$(FI_PROVIDER_PATH=@ variable_under FI_PROVIDER_PATH run)" "@$ours"
	same "$(FI_PROVIDER_PATH=+/a/libx-fi.so variable_under FI_PROVIDER_PATH run)" "+/a/libx-fi.so:$ours"
}

@test "a script gets the default directory too" {
	printf '#!/bin/sh\nprintenv FI_PROVIDER_PATH\n' >script
	chmod +x script
	same "$(efa_trace run -- ./script)" "$(default_directory):$PLUGIN_DIRECTORY"
}

@test "the default directory is that of the libfabric in LD_LIBRARY_PATH" {
	own_libfabric
	same "$(LD_LIBRARY_PATH=$HERE/own variable_under FI_PROVIDER_PATH run)" \
		"$HERE/own/libfabric:$PLUGIN_DIRECTORY"
}

@test "the default directory is that of the libfabric in LD_PRELOAD" {
	own_libfabric
	same "$(LD_PRELOAD=$HERE/own/libfabric.so.1 variable_under FI_PROVIDER_PATH run)" \
		"$HERE/own/libfabric:$PLUGIN_DIRECTORY"
}

@test "the default directory is that of the libfabric that the command was linked to" {
	own_libfabric
	mkdir bin
	# shellcheck disable=SC2016 # The loader expands it.
	cc -x c -o bin/app -Wl,-rpath,'$ORIGIN/../own' - <<<'#include <stdlib.h>
		int main(void) { return system("printenv FI_PROVIDER_PATH"); }'
	same "$(efa_trace run -- bin/app)" "$HERE/own/libfabric:$PLUGIN_DIRECTORY"
	mkdir -p decoy/app
	same "$(PATH=$HERE/decoy:$HERE/bin:$PATH efa_trace run -- app)" \
		"$HERE/own/libfabric:$PLUGIN_DIRECTORY"
}

@test "a provider that libfabric finds through LD_LIBRARY_PATH is still loaded" {
	build_stub_library lib/libtcp-fi.so
	export LD_LIBRARY_PATH=$HERE/lib
	run -0 fi_info -l
	contains "$output" "loaded libtcp-fi.so"
	run -0 efa_trace run -- fi_info -l
	contains "$output" "loaded libtcp-fi.so"
}

@test "a program built with AddressSanitizer starts on the software device" {
	gcc -fsanitize=address -x c -o checked - <<<'int main(void) { return 7; }'
	run -7 efa_trace soft -- ./checked
	[[ $(ASAN_OPTIONS=verbosity=0 variable_under ASAN_OPTIONS soft) == verbosity=0:*verify_asan_link_order=0 ]]
}
