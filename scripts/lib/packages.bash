# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The Debian and Ubuntu packages that the scripts need, and how they get them.

# shellcheck disable=SC2034 # For the scripts.
{
	LIBRARY_PACKAGES=(liblttng-ust-dev liblttng-ctl-dev libfabric-dev libibverbs-dev libjansson-dev
		libsqlite3-dev libdw-dev)
	DEMO_PACKAGES=(gcc libc6-dev make autoconf automake libtool pkg-config "${LIBRARY_PACKAGES[@]}"
		lttng-tools babeltrace2 libfabric-bin iproute2)
	MPI_PACKAGES=(openmpi-bin libopenmpi-dev)
	TEST_PACKAGES=("${DEMO_PACKAGES[@]}" "${MPI_PACKAGES[@]}" netpipe-openmpi ibverbs-utils bats
		libcmocka-dev g++ clang jq sqlite3 bash-completion mandoc python3)
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages PACKAGE...: installs the packages that are missing.
install_packages() {
	local package missing=()
	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian or Ubuntu. Going on, as if it had the likes of: $*" >&2
		return
	fi
	for package; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	if ((EUID != 0)) && ! command -v sudo >/dev/null; then
		echo "There is no sudo here. Have root run: apt-get install ${missing[*]}" >&2
		return 1
	fi
	echo "Installing with apt-get, as root: ${missing[*]}" >&2
	# The update fails if any one source is unreachable, but the other sources may be enough.
	as_root apt-get -qq update || true
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq --no-install-recommends install "${missing[@]}" >/dev/null
}

# unpack_program PACKAGE PROGRAM DIRECTORY: extracts PROGRAM into DIRECTORY/usr/bin, without
# installing the package.
unpack_program() (
	[[ ! -x $3/usr/bin/$2 ]] || exit 0
	mkdir -p "$3" && cd "$3" || exit
	apt-get -qq download "$1" 2>/dev/null || { as_root apt-get -qq update || true; apt-get -qq download "$1"; }
	dpkg-deb --fsys-tarfile "$1"_*.deb | tar -x "./usr/bin/$2" && rm "$1"_*.deb
)

# Until Debian 13, promtool is part of prometheus, and installing that would start a server.
install_promtool() {
	! command -v promtool >/dev/null && command -v apt-get >/dev/null || return 0
	if [[ $(apt-cache show promtool 2>/dev/null) ]]; then
		install_packages promtool
	else
		unpack_program prometheus promtool build/promtool
	fi
}

# Installs what the page's tests and linters need. Ubuntu has Chromium only as a snap, so any
# Chromium that is already installed is accepted.
install_browser() {
	command -v "${CHROMIUM:-chromium}" >/dev/null || command -v chromium-browser >/dev/null || install_packages chromium
	command -v npm >/dev/null || install_packages nodejs npm
	[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --no-audit --no-fund --ignore-scripts
}

# Sets LIBFABRIC2, unless there is no libfabric 2 and none can be fetched.
choose_libfabric2() {
	local own=$PWD/build/libfabric2/lib
	if [[ -n ${LIBFABRIC2-} || -e $own/libfabric.so.1 ]] || command -v micromamba >/dev/null; then
		export LIBFABRIC2=${LIBFABRIC2:-$own}
	else
		echo "The tests of libfabric 2 will skip. To run them, set LIBFABRIC2 or install micromamba." >&2
	fi
}

# Fetches libfabric 2 into build/. Never writes into a directory that the user has named.
install_libfabric2() {
	[[ -n ${LIBFABRIC2-} && ! -e $LIBFABRIC2/libfabric.so.1 ]] || return 0
	if [[ $LIBFABRIC2 != "$PWD/build/libfabric2/lib" ]] || ! command -v micromamba >/dev/null; then
		echo "There is no libfabric.so.1 in $LIBFABRIC2. Set LIBFABRIC2 to the directory of a" \
			"libfabric 2.x, or unset it and install micromamba, which fetches one." >&2
		return 1
	fi
	micromamba create --yes --quiet --prefix "${LIBFABRIC2%/lib}" \
		--override-channels --channel conda-forge libfabric=2.6
}

# By the variable that names an MPI's installation: what to fetch from conda-forge.
declare -gA OTHER_MPIS=([MPICH]=mpich=5 [OPENMPI5]=openmpi=5)

# Sets MPICH and OPENMPI5, each unless there is no such MPI and none can be fetched.
choose_other_mpis() {
	local name
	for name in "${!OTHER_MPIS[@]}"; do
		if [[ -n ${!name-} || -e build/${name,,}/bin/mpicc ]] || command -v micromamba >/dev/null; then
			export "$name=${!name:-$PWD/build/${name,,}}"
		else
			echo "The tests that need $name will skip. To run them, set it or install micromamba." >&2
		fi
	done
}

# Fetches those MPIs into build/. Never writes into a directory that the user has named.
install_other_mpis() {
	local name
	for name in "${!OTHER_MPIS[@]}"; do
		[[ -n ${!name-} && ! -e ${!name}/bin/mpicc ]] || continue
		if [[ ${!name} != "$PWD/build/${name,,}" ]] || ! command -v micromamba >/dev/null; then
			echo "There is no bin/mpicc in ${!name}. Set $name to the prefix of that MPI, or" \
				"unset it and install micromamba, which fetches one." >&2
			return 1
		fi
		micromamba create --yes --quiet --prefix "${!name}" --override-channels --channel conda-forge \
			"${OTHER_MPIS[$name]}" libfabric=2.6 mpi4py >/dev/null || return
	done
}

# Sets PYSPY to the prefix of a py-spy, unless there is none and none can be fetched.
choose_py_spy() {
	if [[ -n ${PYSPY-} || -e build/pyspy/bin/py-spy ]] || command -v micromamba >/dev/null; then
		export PYSPY=${PYSPY:-$PWD/build/pyspy}
	else
		echo "The test of Python's frames will skip. To run it, set PYSPY or install micromamba." >&2
	fi
}

install_py_spy() {
	[[ ${PYSPY-} != "$PWD/build/pyspy" || -e $PYSPY/bin/py-spy ]] ||
		micromamba create --yes --quiet --prefix "$PYSPY" --override-channels --channel conda-forge py-spy >/dev/null
}
