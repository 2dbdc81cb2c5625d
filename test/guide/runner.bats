# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What test/run and the scripts keep away from a test.

load ../lib

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

needs_network_namespaces() {
	local user=()
	((EUID == 0)) || user=(--map-root-user)
	unshare --net "${user[@]}" ip link set lo up 2>/dev/null || skip "this needs root, and namespaces"
}

# Writes the program `probe`, a test that notes its network namespace, its user and the interfaces that are up.
write_probe() {
	cat >probe <<-'END'
		#!/bin/sh
		readlink /proc/self/ns/net >namespace
		echo "$(id -u)" $(ip -brief link show up | cut -d ' ' -f 1) >seen
		echo "ok 1"
	END
	chmod +x probe
}

probe_had_only_loopback() {
	same "$(<seen)" "$EUID lo"
	[[ $(<namespace) != "$(readlink /proc/self/ns/net)" ]]
}

@test "a test sees only loopback, in a new network namespace, as the same user" {
	needs_network_namespaces
	same "$(ip -brief link show up | cut -d ' ' -f 1)" lo
	write_probe
	run -0 "$SOURCE/test/run" "$BUILD" ./probe
	probe_had_only_loopback
}

@test "a script restarts once, with its arguments, and then sees only loopback" {
	needs_network_namespaces
	write_probe
	cat >script <<-'END'
		source "$SOURCE/scripts/lib/loopback.bash"
		echo start
		restart_on_loopback bash "$0" "$@"
		"$@"
	END
	run -0 timeout 20 bash script ./probe
	same "$output" $'start\nstart\nok 1'
	probe_had_only_loopback
}

@test "the tests of a real NIC stay in the host's network namespace" {
	write_probe
	ON_CARD=hardware run -0 "$SOURCE/test/run" "$BUILD" ./probe
	same "$(<namespace)" "$(readlink /proc/self/ns/net)"
}

@test "where no namespace can be made, the tests run and the output says so" {
	write_probe
	mkdir bin
	ln -s /bin/false bin/unshare
	PATH=$PWD/bin:$PATH run -0 "$SOURCE/test/run" "$BUILD" ./probe
	contains "$output" "No network namespace can be made here"
	same "${lines[-1]}" "1 passed, 0 failed"
}
