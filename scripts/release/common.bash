# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for the checks of a release. BUILD holds the tarball. Each test of a file depends on the
# earlier ones.

load "$SOURCE/test/lib"
load "$SOURCE/test/build/ust"

# shellcheck disable=SC2034 # For bats: a test here may hold a whole build.
BATS_TEST_TIMEOUT=1800
NAME=efa-trace-$(sed -n 's/^PACKAGE_VERSION = //p' "$BUILD/Makefile")
# A prefix for each command. host.bash sets it to enter its overlay.
ON_HOST=()

# WORK is the user's home, and holds the tarball and what the user needs of the tests.
make_work() {
	WORK=$(mktemp -d /tmp/efa-release.XXXXXX)
	export WORK
	mkdir -p "$WORK/kit/test/bin"
	cp -r "$SOURCE"/test/{build,fixtures} "$WORK/kit/test"
	cp "$BUILD/$NAME.tar.gz" "$WORK"
	chown -R nobody: "$WORK"
}

setup_file() {
	make_work
}

teardown_file() {
	rm -rf "$WORK"
}

setup() {
	cd "$WORK" || return
}

# as_user [VARIABLE=VALUE]... COMMAND...: runs COMMAND as `nobody` in the working directory. Of the
# environment, only ccache's variables are kept.
as_user() {
	local kept
	mapfile -t kept < <(env | grep ^CCACHE_)
	timeout -k 5 1700 "${ON_HOST[@]}" setpriv --reuid nobody --regid nogroup --clear-groups \
		env -i -C "$PWD" "${kept[@]}" HOME="$WORK" LANG=C.UTF-8 PATH=/usr/lib/ccache:/usr/bin:/bin \
		MAKEFLAGS="-j$(nproc)" "$@" 3>&-
}

# logged COMMAND...: like as_user, but keeps the output in the file $LOG, and prints its end on
# failure.
logged() {
	LOG=$BATS_TEST_TMPDIR/log
	as_user "$@" >"$LOG" 2>&1 || { tail -n 60 "$LOG" && false; }
}

# unpack DIRECTORY: unpacks the tarball into DIRECTORY, and changes to it.
unpack() {
	as_user mkdir -p "$1"
	as_user tar -xzf "$WORK/$NAME.tar.gz" -C "$1" --strip-components 1
	cd "$1" || return
}

# passed_quick_tests TIMES: checks in $LOG that quick-record ran TIMES times, and that no test
# failed.
passed_quick_tests() {
	same "$(grep -c '^ok [0-9]* the trace holds what the job did' "$LOG")" "$1"
	same "$(grep -c '^[1-9][0-9]* passed, 0 failed$' "$LOG")" "$1"
}

# keep_client BUILD-DIRECTORY: keeps the test client, which records_and_reads records.
keep_client() {
	cp "$1/test/bin/client" "$WORK/kit/test/bin"
}

# records_and_reads PREFIX
records_and_reads() {
	as_user EFA_TRACE="$1/bin/efa-trace" BUILD="$WORK/kit" "$WORK/kit/test/build/quick-record"
}

# reads_under_mpi PREFIX
reads_under_mpi() {
	local trace=$WORK/kit/test/fixtures/schema-1/trace
	same "$(as_user mpirun --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
		-n 2 "$1/bin/efa-trace-mpi" info "$trace" --format json | jq .events)" "$(babeltrace2 "$trace" | wc -l)"
}

# builds_user_program [VARIABLE=VALUE]...: builds $WORK/app with the flags of efa-tp.pc, and runs
# it.
builds_user_program() {
	# shellcheck disable=SC2016,SC2162
	as_user "$@" LC_ALL=C bash -ec 'text=$(pkg-config --cflags --libs efa-tp); read -a flags <<<"$text"
		cc ~/kit/test/build/user_{main,work}.c "${flags[@]}" -o ~/app && ~/app'
}

# copy_lttng PREFIX: makes a second installation of LTTng from the system's files.
copy_lttng() {
	copy_ust "$1"
	mkdir "$1/bin"
	cp -P "$(pkg-config --variable=libdir lttng-ust)"/liblttng-{ctl,ust}*.so* "$1/lib"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "$0" >>%s/daemons\nexec /usr/bin/lttng-sessiond "$@"\n' "$WORK" >"$1/bin/lttng-sessiond"
	chmod +x "$1/bin/lttng-sessiond"
}
