#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The software device from a user's side: its settings, and the files that it leaves behind.

load ../lib
load ../jobs

setup() {
	prepare_jobs
}

domains() {
	job soft fi_info -p efa | sed -n 's/^ *domain: //p' | sort -u | paste -sd' '
}

@test "fi_info finds an rdm and a dgram domain on each NIC" {
	same "$(domains)" "efa_soft_0-dgrm efa_soft_0-rdm"
	same "$(EFA_SOFT_CARDS=32 domains | wc -w)" 64
}

gid() {
	job soft fi_info -v -p efa | sed -n 's/^ *address: EFA-//p' | sort -u
}

@test "a process is its own node unless one is named, and each fabric has its own GIDs" {
	[[ $(gid) == fe80:* && $(gid) != "$(gid)" ]]
	export EFA_SOFT_NODE=one
	same "$(gid)" "$(gid)"
	[[ $(gid) != "$(EFA_SOFT_NODE=two gid)" && $(gid) != "$(EFA_SOFT_FABRIC=elsewhere gid)" ]]
}

@test "an invalid setting is reported, and no device then appears" {
	local setting message
	while IFS=: read -r setting message; do
		run ! job soft env "$setting" fi_info -p efa </dev/null
		contains "$output" "software EFA device: $message"
	done <<-END
		EFA_SOFT_CARDS=33:EFA_SOFT_CARDS=33 is out of range
		EFA_SOFT_CARDS=-1:EFA_SOFT_CARDS must be a whole number, not '-1'
		EFA_SOFT_RDMA=yes:EFA_SOFT_RDMA must be none, read or write
		EFA_SOFT_FAULTS=delay=5:delay must be a time such as 200us
		EFA_SOFT_FAULTS=delay=99999999999999999s:delay=99999999999999999s is out of range
		EFA_SOFT_FAULTS=loss=100%:loss=100% is out of range
		EFA_SOFT_FAULTS=card=1:card=1 is out of range
		EFA_SOFT_FAULTS=dealy=1ms:EFA_SOFT_FAULTS has no fault 'dealy=1ms'
	END
}

@test "a program that uses no verbs is left alone" {
	EFA_SOFT_CARDS=wrong run -0 job soft env
	[[ $output != *SYSFS_PATH* && $output != *"software EFA device"* ]]
}

shm_files() {
	find /dev/shm -maxdepth 1 \( -name 'efa-soft.*' -o -name 'fe80:*' \) -newer start | sort
}

@test "a job leaves nothing in /dev/shm, and the next job cleans up after a killed one" {
	touch start
	client soft counters
	same "$(shm_files)" ""

	client soft late >output &
	eventually grep -q '1: open' output
	# shellcheck disable=SC2046 # Both pids.
	kill -KILL $(cut -d' ' -f1 "$CALL_LOG" | sort -u)
	wait $! || true
	# Each process left two entries of the software device, and the file of libfabric's shm
	# provider.
	same "$(shm_files | wc -l)" 6
	EFA_SOFT_FABRIC=another domains
	same "$(shm_files)" ""
}
