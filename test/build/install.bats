# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# An installation under a prefix: its files, users' programs, moving it and removing it.

load ../lib
load ../session
load build
load program

setup_file() {
	export TREE="$BATS_FILE_TMPDIR/my build" PREFIX="$BATS_FILE_TMPDIR/my (R&D) préfix"
	share_source
	configure_in "$TREE" --with-lttng --prefix="$PREFIX"
	make -s -C "$TREE" install >/dev/null
	# The installation must not depend on the build directory.
	mv "$TREE" "$TREE.away"
	start_daemon
}

teardown_file() {
	stop_daemon
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ ! -e $MOVED ]] || mv "$MOVED" "$PREFIX"
}

MOVED=$BATS_FILE_TMPDIR/moved

# traces_from PREFIX: checks that the command under PREFIX loads that installation's libraries, and
# that they record events.
traces_from() {
	local command=("$1/bin/efa-trace" run --soft --) port server
	same "$(loaded_from libefa_soft "${command[@]}" fi_info -p efa)" "$1/lib/efa-trace"
	same "$(loaded_from libefa_tp-fi "${command[@]}" fi_info -p efa)" "$1/lib/libfabric"
	same "$(loaded_from libefa_tp_hook "${command[@]}" fi_info -p efa)" "$1/lib/libfabric"
	same "$(loaded_from libefa_tp "${command[@]}" fi_info -p efa)" "$1/lib"

	port=$(free_port)
	start_session efa:send_begin_msg_context
	timeout 60 "${command[@]}" fi_pingpong -p efa -e rdm -S 64 -I 5 -B "$port" 3>&- &
	server=$!
	wait_for_port "$port" "$server"
	timeout 60 "${command[@]}" fi_pingpong -p efa -e rdm -S 64 -I 5 -P "$port" 127.0.0.1
	wait "$server"
	stop_session
	(($(count send_begin_msg_context) >= 10))

	timeout 60 "$1/bin/efa-trace" record --soft --strict -o recorded --event efa:post_send -- \
		"$BUILD/test/bin/client" messages call_log >/dev/null 3>&-
	read_trace recorded
	same "$(count record_options) $(count 'op_send.*')" "1 $(grep -c ' send ' call_log)"
}

@test "make install puts each file in its place" {
	for file in bin/efa-trace include/efa-trace/efa_tp.h lib/libefa_tp.so lib/pkgconfig/efa-tp.pc \
		lib/libfabric/libefa_tp{-fi,_hook}.so lib/efa-trace/{libefa_{soft,guard,join,notes}.so,efa-recorder}; do
		[[ -f $PREFIX/$file ]] || fail "missing: $file"
	done
	same "$(find "$PREFIX" -name '*.la')" ""
}

@test "the licences are installed, and each file that the README links to" {
	local file
	cd "$PREFIX/share/doc/efa-trace"
	diff -r "$SOURCE/LICENSES" LICENSES
	while read -r file; do
		[[ -f $file ]] || fail "missing: $file"
	done < <(grep -oP '\]\(\K[^)#]+' README.md)
}

@test "each installed library exports only its intended symbols" {
	local file
	cd "$PREFIX/lib"
	for file in $(find . -type f -name '*.so*' | LC_ALL=C sort); do
		echo "$file:" "$(nm --dynamic --defined-only --format=just-symbols "$file" |
			sed -E 's/^(lttng_ust_tracepoint_efa___|_?ibv_|efadv_)[a-z0-9_]+$/\1*/' | LC_ALL=C sort -u | xargs)"
	done | sed 's/ $//' >"$BATS_TEST_TMPDIR/exports"
	diff - "$BATS_TEST_TMPDIR/exports" <<-'END'
		./efa-trace/libefa_guard.so: lttng_ust_add_fd_to_tracker
		./efa-trace/libefa_join.so:
		./efa-trace/libefa_notes.so: efa_trace_notes
		./efa-trace/libefa_soft.so: _ibv_* efadv_* ibv_*
		./libefa_tp.so.0.0.0: lttng_ust_tracepoint_efa___* lttng_ust_tracepoint_provider_efa
		./libfabric/libefa_tp-fi.so: fi_prov_ini
		./libfabric/libefa_tp_hook.so: fi_prov_ini
	END
}

@test "the library and the plug-in stay loaded, and avoid the GPL-only liblttng-ust-ctl" {
	for file in libefa_tp.so libfabric/libefa_tp_hook.so; do
		contains "$(readelf --dynamic "$PREFIX/lib/$file")" NODELETE
		ldd "$PREFIX/lib/$file" >needs
		contains "$(<needs)" liblttng-ust.so
		run -1 grep ust-ctl needs
	done
}

@test "a program of two files records each event once, as C and as C++" {
	efa_tp_flags "$PREFIX/lib/pkgconfig" --cflags --libs
	for compiler in gcc clang g++ clang++; do
		build_user_program "$compiler"
		record_user_program
	done
}

@test "with no session, the macros raise no warning and evaluate no tracepoint's argument" {
	efa_tp_flags "$PREFIX/lib/pkgconfig" --cflags --libs
	for compiler in gcc clang g++ clang++; do
		compile "$compiler" "$BATS_TEST_DIRNAME/macros.c" "${FLAGS[@]}" -o macros
		run -0 ./macros
	done
}

@test "the installed command traces a ping-pong" {
	traces_from "$PREFIX"
}

@test "the installation works after it is moved" {
	mv "$PREFIX" "$MOVED"
	traces_from "$MOVED"
	efa_tp_flags "$MOVED/lib/pkgconfig" --cflags --libs
	build_user_program gcc
	record_user_program
}

@test "a command that was copied without its libraries says which is missing" {
	mv "$PREFIX" "$MOVED"
	mkdir bin
	cp "$MOVED/bin/efa-trace" bin
	run -1 bin/efa-trace soft -- true
	contains "$output" "libefa_soft.so is missing"
	contains "$output" "make install"
	run -1 bin/efa-trace env
	contains "$output" "libefa_tp-fi.so is missing"
}

@test "make install honours DESTDIR, and make uninstall leaves nothing of ours" {
	installed=$(files_under "$PREFIX")
	mv "$PREFIX" "$MOVED"
	mv "$TREE.away" "$TREE"
	make -s -C "$TREE" install DESTDIR="$PWD/stage"
	mv "$TREE" "$TREE.away"
	[[ ! -e $PREFIX ]]
	same "$(files_under "stage$PREFIX")" "$installed"
	run -1 grep -rl "$PWD/stage" "stage$PREFIX"

	cp -a "$MOVED" "$PREFIX"
	make -s -C "$TREE.away" uninstall
	same "$(files_under "$PREFIX")" ""
	same "$(find "$PREFIX" -mindepth 1 \( -name '*efa*' -o -name libfabric \))" ""
	rm -r "$PREFIX"
}
