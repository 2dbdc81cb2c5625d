# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Gives the tests of soft, run and env a known environment, as on a machine with no NIC.
# shellcheck disable=SC2034 # The bats files use the variables.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	HERE=$(pwd -P)
	EFA_TRACE=$BUILD/efa-trace
	PLUGIN_DIRECTORY=$(realpath "$BUILD/prov/efa/.libs")
	SOFT_DEVICE=$(realpath "$BUILD/soft/.libs/libefa_soft.so")
	RUNTIME=$(sanitizer_runtime)
	unset LD_PRELOAD LD_LIBRARY_PATH FI_HOOK FI_PROVIDER_PATH FI_EFA_USE_DATA_PATH_DIRECT
	export SYSFS_PATH=$HERE/sys EFA_SOFT_FABRIC=$HERE LTTNG_HOME=$HERE
}

# Runs a command with the sanitizer runtime preloaded. That is needed when the command, such as
# efa-trace, loads our libraries into one of the system's programs.
with_sanitizer_runtime() {
	LD_PRELOAD=$RUNTIME${RUNTIME:+${LD_PRELOAD:+:}}${LD_PRELOAD-} \
		ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 timeout 60 "$@"
}

efa_trace() {
	with_sanitizer_runtime "$EFA_TRACE" "$@"
}

# variable_under VARIABLE SUB-COMMAND [OPTION]...: prints the value that VARIABLE has in a program
# that the sub-command starts.
variable_under() {
	local value
	value=$(efa_trace "${@:2}" -- printenv "$1" 2>/dev/null) || value='(unset)'
	value=${value#"$RUNTIME"}
	echo "${value#:}"
}

# build_stub_library FILE: builds a library that prints its name when it is loaded.
build_stub_library() {
	mkdir -p "$(dirname "$1")"
	cc -shared -fPIC -DNAME="\"$(basename "$1")\"" -o "$1" "$BATS_TEST_DIRNAME/stub_library.c"
}

# Prints libfabric's default directory of providers, as fi_info reports it.
default_directory() {
	realpath -m "$(fi_info -g provider_path | sed -n 's/.*(default: \(.*\))$/\1/p')"
}

sub_commands() {
	"$EFA_TRACE" --help | sed -nE 's/^  ([a-z]+) .*/\1/p'
}
