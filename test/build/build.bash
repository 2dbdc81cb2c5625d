# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Builds the package as a user would, from a copy of what `make dist` packs.

# These builds must not inherit flags from the build under test, or from a parent make.
unset CPPFLAGS CXXFLAGS LDFLAGS LIBS MAKELEVEL MFLAGS DESTDIR LD_LIBRARY_PATH LD_PRELOAD
export CFLAGS=-O0 MAKEFLAGS=-j2

# copy_source DIRECTORY
copy_source() {
	make -s -C "$BUILD" distdir distdir="$1" >/dev/null
	chmod -R u+w "$1"
}

# Copies the source into the bats file's temporary directory, and sets COPY to the copy.
share_source() {
	export COPY=$BATS_FILE_TMPDIR/source
	copy_source "$COPY"
}

# configure_in DIRECTORY [OPTION]...: configures COPY there.
configure_in() {
	mkdir -p "$1"
	(cd "$1" && "$COPY/configure" -q --enable-werror "${@:2}")
}

# compile COMPILER ARGUMENT...: a C++ compiler compiles .c files as C++.
compile() {
	local language=c
	[[ $1 != *++ ]] || language=c++
	"$1" -Wall -Wextra -Werror -x "$language" "${@:2}"
}

# efa_tp_flags DIRECTORY [OPTION]...: sets the array FLAGS from the efa-tp.pc in DIRECTORY.
efa_tp_flags() {
	local text
	text=$(PKG_CONFIG_PATH=$1 pkg-config "${@:2}" efa-tp)
	# shellcheck disable=SC2034,SC2162 # For the caller. A backslash escapes each special byte.
	LC_ALL=C read -a FLAGS <<<"$text"
}

# Prints the files and links under a directory, sorted.
files_under() {
	find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

# add_events HEADER: inserts standard input at the place in efa_tp_def.h for the user's events.
add_events() {
	sed -i -e '/Your own events go here/ { n; r /dev/stdin' -e '}' "$1"
}
