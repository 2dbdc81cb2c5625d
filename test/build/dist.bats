# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The contents of a release's tarball.

load ../lib
load build

tracked() {
	git -C "$SOURCE" -c safe.directory="$SOURCE" ls-files "$@" | LC_ALL=C sort
}

@test "the tarball has each tracked file, and beyond those only what autogen.sh writes" {
	[[ -e $SOURCE/.git ]] || skip "this is no clone"
	share_source
	same "$(LC_ALL=C comm -23 <(tracked) <(files_under "$COPY"))" ""
	same "$(LC_ALL=C comm -13 <(tracked --cached --others --exclude-standard) <(files_under "$COPY") |
		grep -Ev '^(build-aux/[^/]*|m4/l(t|ibtool).*)$' | xargs)" "Makefile.in aclocal.m4 config.h.in configure"
}

@test "the Debian package and the RPM have the version of configure.ac" {
	local version
	version=$(sed -n 's/^PACKAGE_VERSION = //p' "$BUILD/Makefile")
	contains "$(head -n 1 "$SOURCE/debian/changelog")" "efa-trace ($version) "
	same "$(sed -n 's/^Version: *//p' "$SOURCE/efa-trace.spec")" "$version"
}
