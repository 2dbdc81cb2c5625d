# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Builds for aarch64 on Debian, and runs the result under qemu. The machine's packages stay as they are.

SYSROOT=$PWD/build/arm-root
QEMU=$PWD/build/qemu/usr/bin/qemu-aarch64-static

# Unpacks the arm64 libraries into SYSROOT. apt gets a private state, in which nothing is installed.
make_sysroot() {
	local state=$PWD/build/arm-apt package link
	local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root
		-o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
	[[ ! -e $SYSROOT/complete ]] || return 0
	mkdir -p "$state"/{lists,archives}/partial "$SYSROOT"
	: >"$state/status"
	# The update fails if any one source lacks arm64, but the other sources may be enough.
	"${apt[@]}" update || true
	"${apt[@]}" install --download-only --no-install-recommends libc6-dev libcmocka-dev \
		"${LIBRARY_PACKAGES[@]}" || return
	for package in "$state"/archives/*.deb; do
		dpkg-deb --extract "$package" "$SYSROOT" || return
	done
	find "$SYSROOT" -lname '/*' | while read -r link; do
		ln -sfn "$SYSROOT$(readlink "$link")" "$link"
	done
	rm -r "$state"
	touch "$SYSROOT/complete"
}

# Debian 12's qemu-user aborts when a forked child starts a thread, so this takes qemu-user-static.
# The package is only unpacked, because installing it would register it with the kernel.
get_qemu() {
	unpack_program qemu-user-static qemu-aarch64-static build/qemu
}

# Builds in build/arm, and makes build/arm-qemu, which test/run can use as a build directory. Each
# program there is a script that starts the real one under qemu.
build_for_arm() {
	local program cc=(aarch64-linux-gnu-gcc --sysroot="$SYSROOT") preload=$PWD/build/arm-qemu/qemu_gaps.so
	build arm check-programs --host=aarch64-linux-gnu --with-lttng --enable-werror CC="${cc[*]}" || return
	mkdir -p build/arm-qemu/test/bin
	"${cc[@]}" -D_GNU_SOURCE -shared -fPIC -o "$preload" scripts/release/qemu_gaps.c || return
	for program in build/arm/efa-trace build/arm/test/bin/*; do
		printf '#!/bin/bash\nexec %q -L %q -E LD_PRELOAD=%q %q "$@"\n' "$QEMU" "$SYSROOT" "$preload" "$PWD/$program" |
			install /dev/stdin "build/arm-qemu/${program#build/arm/}" || return
	done
}
