# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# An ordinary user installs from the tarball and from a clone, removes the source, and moves the result.

load common
load "$SOURCE/test/build/program"

ODD="my tools (R&D) ~é"
MULTIARCH=lib/$(cc -print-multiarch)

# install_from DIRECTORY STAGE OPTION...
install_from() {
	cd "$1" || return
	logged ./configure CFLAGS=-O0 "${@:3}"
	logged make install test/bin/client DESTDIR="$2"
	keep_client .
	cd "$WORK" || return
}

# works_in PREFIX LIB
works_in() {
	records_and_reads "$1"
	reads_under_mpi "$1"
	builds_user_program PKG_CONFIG_PATH="$1/$2/pkgconfig"
	same "$(loaded_for_user libefa_tp ./app)" "$1/$2"
}

# loaded_for_user NAME COMMAND...
loaded_for_user() {
	as_user LD_DEBUG=files "${@:2}" 2>&1 >/dev/null | directories_of "$1"
}

# uses_lttng_in PREFIX: checks that the helpers, the libraries and the session daemon all come from
# PREFIX/lttng.
uses_lttng_in() {
	rm -rf daemons trace
	same "$(loaded_for_user liblttng-ust-dl "$1/bin/efa-trace" record --soft --strict -o trace \
		--event 'lttng_ust_dl:*' -- true)" "$1/lttng/lib"
	same "$(loaded_for_user liblttng-ust "$1/bin/efa-trace" run --soft -- fi_info -p efa)" "$1/lttng/lib"
	same "$(loaded_for_user liblttng-ust ./app)" "$1/lttng/lib"
	same "$(sort -u daemons)" "$1/lttng/bin/lttng-sessiond"
}

@test "the tarball installs through DESTDIR, under an odd prefix with lib64, and uninstalls" {
	unpack tarball
	install_from . "$WORK/a stage" --with-lttng --prefix="$WORK/$ODD" --libdir="$WORK/$ODD/lib64"
	[[ ! -e $ODD ]]
	cp -a "a stage$WORK/$ODD" .
	logged make -C tarball uninstall DESTDIR="$WORK/a stage"
	same "$(find "a stage$WORK/$ODD" -mindepth 1 \( ! -type d -o -name '*efa*' -o -name libfabric \))" ""
	rm -r tarball "a stage"
	works_in "$WORK/$ODD" lib64
}

@test "that installation works after it is moved" {
	mv "$ODD" "moved here"
	works_in "$WORK/moved here" lib64
}

@test "a clone installs with a multiarch libdir, and an LTTng of its own under the prefix" {
	git clone -q "file://$SOURCE" clone
	copy_lttng prefix/lttng
	chown -R nobody: clone prefix
	logged clone/autogen.sh
	install_from clone "" --with-lttng="$WORK/prefix/lttng" --prefix="$WORK/prefix" --libdir="$WORK/prefix/$MULTIARCH"
	same "$(as_user git -C clone status --porcelain)" ""
	rm -r clone
	works_in "$WORK/prefix" "$MULTIARCH"
	uses_lttng_in "$WORK/prefix"
}

@test "that installation takes its LTTng along when it is moved" {
	mv prefix elsewhere
	works_in "$WORK/elsewhere" "$MULTIARCH"
	uses_lttng_in "$WORK/elsewhere"
}
