# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# How soft and run start a command, and what they say about the device.
# shellcheck disable=SC2016,SC2154 # The command expands its own variables; bats sets stderr.

load ../lib
load cli

# add_device NAME DRIVER: adds a device to the test's sysfs.
add_device() {
	mkdir -p "sys/class/infiniband/$1/device" "sys/bus/pci/drivers/$2"
	ln -s "$HERE/sys/bus/pci/drivers/$2" "sys/class/infiniband/$1/device/driver"
}

@test "soft and run --soft give libfabric an EFA device, and run alone preloads nothing" {
	run -0 efa_trace soft -- fi_info -p efa
	contains "$output" "provider: efa"
	run -0 efa_trace run --soft -- fi_info -p efa
	contains "$output" "provider: efa"
	same "$(variable_under LD_PRELOAD run)" ""
}

@test "libfabric loads the plug-in under run, and not under soft" {
	FI_LOG_LEVEL=info run -0 efa_trace run --soft -- fi_info -p efa
	contains "$output" "registering provider: ofi_hook_efa_tp"
	same "$(variable_under FI_HOOK run)" efa_tp
	same "$(variable_under FI_HOOK soft)" "(unset)"
	same "$(variable_under FI_PROVIDER_PATH soft)" "(unset)"
}

@test "the command's exit status is passed on" {
	for command in soft run; do
		run -0 efa_trace "$command" -- true
		run -2 efa_trace "$command" -- sh -c 'exit 2'
		run -37 efa_trace "$command" -- sh -c 'exit 37'
		run -143 efa_trace "$command" -- sh -c 'kill -TERM $$'
	done
}

@test "a command that is missing gives 127, and one that cannot run 126" {
	touch plain
	for command in soft run; do
		run -127 efa_trace "$command" -- no-such-command
		contains "$output" "cannot run no-such-command: No such file or directory"
		run -126 efa_trace "$command" -- ./plain
		contains "$output" "cannot run ./plain: Permission denied"
	done
}

@test "arguments arrive as they were given, with or without --" {
	run -0 efa_trace run --soft -- printf '[%s]' 'a b' '' --help -- '$x' '*'
	same "$output" '[a b][][--help][--][$x][*]'
	run -0 efa_trace run --soft printf '[%s]' --force-verbs -h
	same "$output" '[--force-verbs][-h]'
}

@test "the command keeps the process, its input and its descriptors" {
	run -0 with_sanitizer_runtime sh -c 'echo $$; exec "$0" run --soft -- sh -c "echo \$\$"' "$EFA_TRACE"
	same "${lines[1]}" "${lines[0]}"
	same "$(echo hello | efa_trace run --soft -- cat)" hello
	same "$(efa_trace run --soft -- ls /proc/self/fd)" "$(with_sanitizer_runtime ls /proc/self/fd)"
}

@test "a script and a static program each run once" {
	printf '#!/bin/sh\necho script >>ran\n' >script
	chmod +x script
	cc -static -x c -o static - <<<'#include <stdlib.h>
		int main(void) { return system("echo static >>ran"); }'
	efa_trace run -- ./script
	efa_trace run -- ./static
	same "$(<ran)" $'script\nstatic'
}

@test "with no NIC, run says so on stderr and runs the command" {
	add_device mlx5_0 mlx5_core
	run -3 --separate-stderr efa_trace run -- sh -c 'echo ran; exit 3'
	same "$output" ran
	contains "$stderr" "no EFA NIC"
	contains "$stderr" "--soft"
}

@test "with a NIC, whatever its name, run says nothing" {
	add_device mlx5_0 mlx5_core
	add_device rdmap16s27 efa
	run -0 efa_trace run -- echo ran
	same "$output" ran
}

@test "on the software device, run does not warn that there is no NIC" {
	run -0 efa_trace run --soft -- echo ran
	same "$output" ran
	run -0 efa_trace soft -- "$EFA_TRACE" run -- echo ran
	same "$output" ran
}

@test "only --force-verbs turns data path direct off" {
	same "$(variable_under FI_EFA_USE_DATA_PATH_DIRECT run)" "(unset)"
	export FI_EFA_USE_DATA_PATH_DIRECT=1
	same "$(variable_under FI_EFA_USE_DATA_PATH_DIRECT run)" 1
	same "$(variable_under FI_EFA_USE_DATA_PATH_DIRECT run --force-verbs)" 0
}
