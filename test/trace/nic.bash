# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Lets a test state what it needs of its device. The software device is configured to suit. On a
# real NIC that lacks the feature, the test is skipped.
#
# scripts/check-hardware sets ON_NIC to `hardware`, or to `stand-in` for a rehearsal on the software
# device. It sets NICS to the output of test/bin/list-nics. Both processes of a test then share one
# node, with shm turned off.

# needs_soft WHY
needs_soft() {
	[[ -z ${ON_NIC-} ]] || skip "not on a NIC: $1"
}

# nic_can CAPABILITY: list_nics.c has the names of the capabilities.
nic_can() {
	[[ -z ${ON_NIC-} || "${NICS%%$'\n'*} " == *" $1 "* ]]
}

needs_nic_that_can() {
	nic_can "$1" || skip "the NIC lacks: $1"
}

# nic_name INDEX: prints nothing if there is no such NIC.
nic_name() {
	if [[ -n ${ON_NIC-} ]]; then
		awk -v line=$(($1 + 1)) 'NR == line { print $1 }' <<<"$NICS"
	else
		echo "efa_soft_$1"
	fi
}

# Prints what the field `software` must be.
is_software() {
	if [[ ${ON_NIC-} == hardware ]]; then echo 0; else echo 1; fi
}

use_two_nics() {
	[[ -n $(nic_name 1) ]] || skip "this node has one NIC"
	[[ -n ${ON_NIC-} ]] || export EFA_SOFT_CARDS=2
}

use_no_rdma() {
	if [[ -n ${ON_NIC-} ]]; then export FI_EFA_USE_DEVICE_RDMA=0; else export EFA_SOFT_RDMA=none; fi
}

use_shm() {
	export EFA_SOFT_NODE=one FI_EFA_ENABLE_SHM_TRANSFER=1
}

# use_libfabric RELEASE: skips the test unless libfabric is at least RELEASE, which must be 2.1 or
# later. On a NIC, only the machine's own libfabric is used.
use_libfabric() {
	[[ -n ${ON_NIC-} ]] || use_libfabric2
	printf '%s\n' "$1" "$(libfabric_version)" | sort -CV || skip "this needs libfabric $1"
}

# broken_in RELEASE WHY: skips a test that fails on that release of libfabric even without tracing.
broken_in() {
	[[ -z ${ON_NIC-} || $(libfabric_version) != "$1" ]] || skip "libfabric $1 $2"
}
