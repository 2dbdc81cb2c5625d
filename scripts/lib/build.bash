# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Builds under build/, which git ignores. The working directory is the top of the source.

# build NAME TARGET [CONFIGURE OPTION]...: makes TARGET in build/NAME.
build() {
	local directory=build/$1 target=$2 log=build/$1/build.log
	shift 2
	if [[ -e config.status ]]; then
		echo "The source directory holds a build of its own. Run \`make distclean\` there first." >&2
		return 1
	fi
	echo "Building in $directory" >&2
	mkdir -p "$directory"
	# Always configures: packages may have come or gone since the last time.
	if ! {
		{ [[ -x configure ]] || ./autogen.sh; } &&
			(cd "$directory" && ../../configure "$@") &&
			make -C "$directory" -j"$(nproc)" "$target"
	} >"$log" 2>&1; then
		tail -n 30 "$log" >&2
		echo "The build failed. All of its output is in $log." >&2
		return 1
	fi
}
