# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What test/run and the scripts keep away from a test.
# shellcheck disable=SC2030,SC2031 # bats sets `lines` in each test.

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
	ON_NIC=hardware run -0 "$SOURCE/test/run" "$BUILD" ./probe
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

# Copies the tests and scripts into `clone`, which has no ../shared, and goes there.
enter_clone() {
	mkdir clone
	cp -r "$SOURCE"/{test,scripts} clone
	cd clone || return
}

# write_test FILE COMMAND: a bats file of one test.
write_test() {
	printf '%s\n' "load $PWD/test/lib" "@test one { $2; }" >"$1"
}

# ci_ends_on TOTALS TEST...: test/run does, with the rules of CI.
ci_ends_on() {
	run env CI=1 PATH="${PATH#"$BATS_LIBEXEC:"}" timeout 200 test/run "$BUILD" "${@:2}" 3>&-
	same "${lines[-1]}" "$1"
}

@test "without ../shared, each test of other projects' traces skips, and CI passes" {
	enter_clone
	ci_ends_on "0 passed, 0 failed, $(cat test/public/*.bats | grep -c '^@test') skipped" test/public/*.bats
	same "$status" 0
}

@test "in CI a skip is a failure, unless the machine lacks what it names" {
	enter_clone
	write_test newer.bats use_libfabric2
	LIBFABRIC2='' ci_ends_on "0 passed, 0 failed, 1 skipped" newer.bats
	write_test newer.bats 'LIBFABRIC2= use_libfabric2'
	LIBFABRIC2=$PWD ci_ends_on "0 passed, 1 failed" newer.bats
	write_test other.bats 'skip "it is slow"'
	write_test bare.bats skip
	ci_ends_on "0 passed, 2 failed" other.bats bare.bats
}

@test "only the tests in test/public see ../shared, and another that skips for lack of it fails" {
	unshare --mount true 2>/dev/null || skip "this needs root, and namespaces"
	mkdir -p shared/traces/public
	enter_clone
	write_test test/public/one.bats "load $PWD/test/public/common; setup"
	ci_ends_on "1 passed, 0 failed" test/public/one.bats
	cp test/public/one.bats test/read
	ci_ends_on "0 passed, 1 failed" test/read/one.bats
	contains "$output" "This may not skip"
}
