# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the tarball on a later Debian, in a root that debootstrap makes under build/.
# The root is kept, and upgraded before each run. It sees LIBFABRIC2 as /libfabric2.

# Prints the mirror that apt uses here. If this is not Debian it prints nothing, and debootstrap chooses.
debian_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# make_root SUITE
make_root() {
	local root=build/debian-$1 mirror
	[[ ! -e $root/complete ]] || return 0
	mirror=$(debian_mirror)
	rm -rf --one-file-system "$root"
	mkdir -p "$root"
	# The mount namespace discards debootstrap's mounts, also after a failure. An old
	# debootstrap may have no script for SUITE, but every Debian suite uses the script of sid.
	timeout -k 5 1800 unshare --mount debootstrap --variant=minbase "$1" "$root" "$mirror" sid >"$root.log" 2>&1 ||
		{ tail -n 20 "$root.log" >&2 && return 1; }
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
	# The root uses this machine's mirror, so copy apt's settings for dates. A snapshot mirror
	# has old dates.
	apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date >"$root/etc/apt/apt.conf.d/50mirror"
	touch "$root/complete"
}

# in_root SUITE [VARIABLE=VALUE]... COMMAND...: runs COMMAND as root, in the unpacked tarball. This
# uses pivot_root, because the tests need user namespaces, which the kernel refuses after a chroot.
in_root() {
	# shellcheck disable=SC2016
	timeout -k 5 3600 unshare --mount bash -ec 'mount --bind "$0" "$0" && cd "$0"
		cp /etc/{hosts,resolv.conf} etc
		for directory in dev proc sys; do mount --rbind /$directory $directory; done
		mount -t tmpfs none dev/shm
		mount -t tmpfs -o mode=755 none run
		[[ -z ${LIBFABRIC2-} ]] || mount --bind --mkdir -o ro "$LIBFABRIC2" libfabric2
		pivot_root . mnt && umount --lazy /mnt
		exec env -i -C /src HOME=/root LANG=C.UTF-8 PATH=/usr/lib/ccache:/usr/sbin:/usr/bin "$@"' \
		"$PWD/build/debian-$1" ${http_proxy:+"http_proxy=$http_proxy"} "${@:2}" </dev/null
}

# prepare_root SUITE
prepare_root() {
	local source=build/debian-$1/src
	rm -rf "$source"
	mkdir "$source"
	tar -xzf "build/release/efa-trace-$(sed -n 's/^PACKAGE_VERSION = //p' build/release/Makefile).tar.gz" \
		-C "$source" --strip-components 1 --no-same-owner || return
	# Playwright is only JavaScript, so the root needs no npm.
	cp -r node_modules "$source" || return
	# shellcheck disable=SC2016
	in_root "$1" DEBIAN_FRONTEND=noninteractive bash -ec 'source scripts/lib/packages.bash
		apt-get -qq update && apt-get -qq dist-upgrade >/dev/null
		install_packages "${TEST_PACKAGES[@]}" ccache procps chromium nodejs
		install_promtool
		apt-get clean
		dpkg-query --show gcc lttng-tools libfabric-dev openmpi-bin babeltrace2 bats'
}

# build_in_root SUITE: builds in the demo's directory, so that the demo has nothing left to compile.
build_in_root() {
	in_root "$1" bash -ec 'source scripts/lib/build.bash; build demo check-programs --with-lttng --with-mpi --enable-werror'
}

# demo_in_root SUITE: the demo sends 100 messages of 64 bytes each way.
demo_in_root() {
	local log=build/debian-$1/src/build/demo.log
	in_root "$1" scripts/demo >"$log" 2>&1 || { tail -n 30 "$log" >&2 && return 1; }
	[[ $(in_root "$1" build/demo/efa-trace messages build/demo/trace --where 'bytes == 64' --format csv 2>>"$log" | wc -l) == 201 ]]
}

# check_debian SUITE
check_debian() {
	step install_browser && step make_root "$1" && step prepare_root "$1" && step build_in_root "$1" || return
	step demo_in_root "$1"
	# Debian's libfabric may be a 2.x, and yet too old for the test of data path direct.
	tests in_root "$1" CI=1 ${TEST_JOBS:+"TEST_JOBS=$TEST_JOBS"} ON_LIBFABRIC=system \
		${LIBFABRIC2:+LIBFABRIC2=/libfabric2} test/run build/demo test/{record,counters}/*.bats
}
