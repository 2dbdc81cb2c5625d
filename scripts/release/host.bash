# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A copy of this machine to install packages in: an overlay in memory, in its own mount namespace.
# The copy shares WORK with the real machine. It has its own /dev/shm, and its network has only
# loopback.

setup_file() {
	make_host
}

teardown_file() {
	remove_host
}

setup() {
	enter_host
}

make_host() {
	make_work
	export HOST_DIRECTORY=$BATS_FILE_TMPDIR/host
	mkdir "$HOST_DIRECTORY"
	# shellcheck disable=SC2016
	unshare --mount --net bash -ec 'ip link set lo up
		mount -t tmpfs none "$HOST_DIRECTORY" && cd "$HOST_DIRECTORY"
		mkdir upper work root
		mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work none root
		for directory in /dev /proc /sys; do mount --rbind $directory root$directory; done
		mount -t tmpfs -o mode=755 none root/run
		mount -t tmpfs none root/dev/shm
		mkdir -p "root$WORK" && chmod 1777 root/tmp && mount --bind "$WORK" "root$WORK"
		touch ../ready
		exec sleep 7200' 3>&- &
	export HOST=$!
	eventually test -e "$BATS_FILE_TMPDIR/ready"
}

remove_host() {
	kill "$HOST"
	rm -rf "$WORK"
}

# Makes as_user and on_host run their commands in the copy.
enter_host() {
	ON_HOST=(nsenter --target "$HOST" --mount --net chroot "$HOST_DIRECTORY/root")
	cd "$WORK" || return
}

# on_host COMMAND...: as root.
on_host() {
	timeout -k 5 600 "${ON_HOST[@]}" env -C "$PWD" "$@" 3>&-
}

# use_aws_libfabric LIB: replaces the host's libfabric with one in /opt/amazon/efa/LIB, which is not
# on the loader's search path. Its two packages have the same names as AWS's.
use_aws_libfabric() {
	local runtime=$WORK/libfabric1-aws/opt/amazon/efa headers=$WORK/libfabric-aws-dev/opt/amazon/efa package
	mkdir -p "$runtime/$1" "$headers/$1" "$headers/include"
	if [[ -n ${LIBFABRIC2-} ]]; then
		cp -a "$LIBFABRIC2"/*.so.* "$runtime/$1"
	else
		cp -a "$(pkg-config --variable=libdir libfabric)"/libfabric.so.* "$runtime/$1"
	fi
	cp -r /usr/include/rdma "$headers/include"
	ln -s libfabric.so.1 "$headers/$1/libfabric.so"
	on_host dpkg --remove --force-depends libfabric-dev libfabric-bin libfabric1 >/dev/null 2>&1
	for package in libfabric1-aws libfabric-aws-dev; do
		mkdir "$WORK/$package/DEBIAN"
		printf '%s\n' "Package: $package" 'Version: 1.17.0amzn1.0' 'Architecture: all' \
			'Maintainer: nobody' 'Description: stand-in' >"$WORK/$package/DEBIAN/control"
		dpkg-deb --build -Znone "$WORK/$package" >/dev/null
		on_host dpkg --install "$WORK/$package.deb" >/dev/null
	done
	run -1 grep libfabric <(on_host /sbin/ldconfig -p)
}

# finds_aws_libfabric LIB: checks that the installed command finds that libfabric by itself.
finds_aws_libfabric() {
	contains "$(as_user efa-trace check --soft)" "(/opt/amazon/efa/$1/libfabric.so.1"
	contains "$(as_user efa-trace env)" "/opt/amazon/efa/$1/libfabric:"
}

# Prints the files of efa-trace that are installed on the host.
left_on_host() {
	on_host find /usr/{bin,include,lib,lib64,share} \( -name '*efa[-_]t[rp]*' -o -name 'libefa_*' \) -print
}
