# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A --disable-tools build, on an LTTng-UST in a home directory that is on no search path.

load ../lib
load ../session
load build
load program
load ust

setup_file() {
	export HOME=$BATS_FILE_TMPDIR/home TREE=$BATS_FILE_TMPDIR/build
	share_source
	copy_ust "$HOME/tracer"
	# configure gets the tilde unexpanded, as it does from bash.
	configure_in "$TREE" '--with-lttng=~/tracer' --disable-tools --prefix="$HOME/efa"
	make -s -C "$TREE" install >/dev/null
	start_daemon
}

teardown_file() {
	stop_daemon
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# uses_home_copy COMMAND...: checks that COMMAND loads each library of LTTng-UST from the home
# directory only.
uses_home_copy() {
	for library in liblttng-ust{,-common,-tracepoint}; do
		same "$(loaded_from "$library" "$@")" "$HOME/tracer/lib"
	done
}

@test "the probes are compiled with the home directory's headers" {
	cat "$TREE"/prov/efa/src/.deps/*efa_tp.Plo >headers
	same "$(grep -o '[^ ]*/lttng/[^ ]*\.h' headers | sed 's|/lttng/.*||' | sort -u)" \
		"$HOME/tracer/include"
}

@test "the library loads the home directory's LTTng-UST, built or installed" {
	uses_home_copy env LD_PRELOAD="$TREE/prov/efa/.libs/libefa_tp.so" true
	uses_home_copy env LD_PRELOAD="$HOME/efa/lib/libefa_tp.so" true
}

@test "the plug-in loads the home directory's LTTng-UST, built or installed" {
	uses_home_copy env FI_HOOK=efa_tp FI_PROVIDER_PATH="$TREE/prov/efa/.libs" fi_info -l
	uses_home_copy env FI_HOOK=efa_tp FI_PROVIDER_PATH="$HOME/efa/lib/libfabric" fi_info -l
}

@test "a user's program loads the home directory's LTTng-UST, and records events" {
	efa_tp_flags "$HOME/efa/lib/pkgconfig" --cflags --libs
	build_user_program gcc
	uses_home_copy ./app
	# LD_LIBRARY_PATH must still choose the program's other libraries.
	contains "$(readelf -d app)" "(RUNPATH)"
	record_user_program
}

@test "--disable-tools builds the libraries and the plug-in, and no command" {
	[[ ! -e $TREE/efa-trace && ! -e $HOME/efa/bin/efa-trace ]]
	same "$(find "$TREE" -path "$TREE/src/*" -name '*.o')" ""
	same "$(files_under "$HOME/efa" | grep '\.so$')" "lib/efa-trace/libefa_soft.so
lib/libefa_tp.so
lib/libfabric/libefa_tp-fi.so
lib/libfabric/libefa_tp_hook.so"
}
