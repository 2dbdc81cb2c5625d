# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs the recipes under "On a cluster" in docs/recording.md, read from that page, under Debian's
# Slurm on one node. They use the software device, and 4 ranks in place of 512. torchrun is a
# stand-in, and its `python` is sh.
# shellcheck disable=SC2016 # Scripts for other shells, and jq's.

load common
load host

# start_service COMMAND...: runs COMMAND as root until teardown_file.
start_service() {
	"${ON_HOST[@]}" "$@" >>"$WORK/slurm/$1.log" 2>&1 3>&- &
	echo $! >>"$WORK/slurm/pids"
}

start_slurm() {
	local directory=$WORK/slurm node
	node=$(hostname -s)
	mkdir -p "$directory"/{state,spool}
	printf '#!/bin/sh\nexit 101\n' | on_host install /dev/stdin /usr/sbin/policy-rc.d
	cp -r "$BUILD/slurm-packages" "$directory/packages"
	on_host dpkg --install "$directory"/packages/*.deb >/dev/null
	# With no address but 127.0.0.1, getaddrinfo(AI_ADDRCONFIG) resolves nothing.
	on_host ip address add 127.0.0.2/8 dev lo
	echo "127.0.0.1 localhost $node $(hostname)" | on_host tee /etc/hosts >/dev/null
	on_host tee /etc/slurm/slurm.conf >/dev/null <<-END
		ClusterName=release
		SlurmctldHost=$node(127.0.0.1)
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		AuthInfo=socket=/run/munge.socket
		StateSaveLocation=$directory/state
		SlurmdSpoolDir=$directory/spool
		ProctrackType=proctrack/linuxproc
		SlurmdParameters=config_overrides
		SchedulerParameters=batch_sched_delay=0
		NodeName=$node NodeAddr=127.0.0.1 CPUs=8
		PartitionName=all Nodes=ALL Default=YES
	END
	on_host mungekey --create --keyfile /run/munge.key
	start_service munged --foreground --key-file /run/munge.key --socket /run/munge.socket \
		--pid-file /run/munge.pid --seed-file /run/munge.seed
	eventually on_host test -S /run/munge.socket
	start_service slurmctld -D
	start_service slurmd -D
	eventually node_is_idle || { tail "$directory"/*.log && false; }
}

node_is_idle() {
	[[ $(on_host sinfo --noheader --format %T) == idle ]]
}

install_programs() {
	# shellcheck disable=SC2034 # For `logged`.
	local BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR
	unpack source
	logged ./configure --with-lttng --without-mpi --prefix="$WORK/prefix" CFLAGS=-O0
	logged make install
	logged mpicc -o "$WORK/prefix/bin/scenario" test/doctor/scenario_mpi.c
	logged cc -D_GNU_SOURCE -o "$WORK/prefix/bin/train" scripts/release/train.c test/messages/process.c -lfabric
	cp scripts/release/torchrun "$WORK/prefix/bin"
	ln -s /bin/sh "$WORK/prefix/bin/python"
}

setup_file() {
	make_host
	chmod 755 "$WORK"
	enter_host
	start_slurm
	install_programs
}

teardown_file() {
	local pid
	for pid in $(tac "$WORK/slurm/pids"); do
		kill "$pid" && eventually has_ended "$pid"
	done
	remove_host
}

# Each test has a home directory of its own, with the programs that the recipes name.
setup() {
	enter_host
	as_user mkdir "test$BATS_TEST_NUMBER"
	cd "test$BATS_TEST_NUMBER" || return
	MARK=STARTED_BY_TEST=$PWD
	printf '#!/bin/sh\nexec scenario "${SCENARIO:-farm}"\n' | install /dev/stdin app
	echo 'exec train .' >train.py
	awk '/^```$/ { file = "" } file { print >file } /^```sh/ { file = "block" ++blocks }' \
		<(sed -nE '/^## On a cluster/,/^### Containers/ { s/efa-trace (record|check) /&--soft /; p }' \
			"$SOURCE/docs/recording.md")
	cp block2 job.sh
}

teardown() {
	local status=0
	cat out 2>/dev/null || true
	check_no_process_left || status=1
	on_host scancel --user nobody --signal KILL
	eventually node_is_idle
	# The software device's files of a killed rank stay until its next use.
	on_host find /dev/shm -mindepth 1 -maxdepth 1 -name 'efa-soft.*' -exec rm -r {} +
	same "$(on_host find /dev/shm -mindepth 1 -maxdepth 1 ! -name 'lttng-ust-wait-*' -print -exec rm -r {} +)" ""
	return "$status"
}

# user [VARIABLE=VALUE]... COMMAND...
user() {
	as_user "$MARK" HOME="$PWD" PATH="$WORK/prefix/bin:/usr/bin:/bin" timeout -k 5 200 env "$@"
}

# submit [VARIABLE=VALUE]... [OPTION OF sbatch]...: starts job.sh, which prints to the file `out`. Sets JOB.
submit() {
	local variables=()
	while [[ ${1-} == [A-Z]*=* ]]; do variables+=("$1") && shift; done
	JOB=$(user "${variables[@]}" OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=efa \
		OMPI_MCA_btl=self OMPI_MCA_oob_tcp_if_include=lo FI_EFA_RX_SIZE=512 FI_EFA_TX_SIZE=512 \
		EFA_SOFT_FABRIC="$PWD" sbatch --parsable --nodes 1 --output out "$@" job.sh)
}

# use_line LAUNCHER: writes job.sh from that launcher's line in the first recipe.
use_line() {
	echo '#!/bin/sh' >job.sh
	grep "^$1 " block1 | sed 's/-n 512 /-n 4 /' >>job.sh
	same "$(wc -l <job.sh)" 2
}

job_has_ended() {
	[[ -z $(user squeue --noheader --jobs "$JOB") ]]
}

# ends_as STATE: waits for the job, and checks its final state and that none of its processes is
# left.
ends_as() {
	WAIT_SECONDS=150 eventually job_has_ended
	same "$(user squeue --noheader --jobs "$JOB" --states all --format %T)" "$1"
	same "$(marked_pids)" ""
}

is_under_way() {
	[[ $(grep -cs 'under way' out) == "$1" ]]
}

# await_hang RANKS: returns when doctor can tell the hang from a pause, which takes half a second.
await_hang() {
	WAIT_SECONDS=60 eventually is_under_way "$1"
	sleep 2
}

# last_line_is PATTERN: checks that all of efa-trace's messages together match PATTERN.
last_line_is() {
	# shellcheck disable=SC2053
	[[ $(grep '^efa-trace: ' out) == "efa-trace: "$1 ]] || fail "expected the one line: $1"
}

# traffic TRACE CONDITION: prints how many such messages went from each rank to each, as COUNT:FROM>TO.
traffic() {
	user efa-trace query "$1" --format csv "SELECT count(*) || ':' || src_rank || '>' || dst_rank FROM messages
		WHERE $2 GROUP BY src_rank, dst_rank ORDER BY src_rank" | sed 1d | paste -sd ' '
}

# is_whole TRACE RANKS: checks that babeltrace2 reads TRACE without a warning, and finds each rank
# once.
is_whole() {
	babeltrace2 "$1" >events 2>warnings
	same "$(<warnings)" ""
	same "$(sed -nE 's/.* efa:setup_process: .* vpid = ([0-9]+),.* rank = (-?[0-9]+),.*/\2 \1/p' events | sort -nu -k1 -k2 |
		cut -d ' ' -f 1)" "$(seq 0 $(($2 - 1)))"
}

# has_farm TRACE: see scenario_mpi.c. Open MPI keeps MPI's tag in the low half of libfabric's.
has_farm() {
	is_whole "$1" 4
	same "$(traffic "$1" 'bytes = 8 AND tag & 0xffffffff = 1')" "20:1>0 20:2>0 20:3>0"
}

# has_ring TRACE: see train.c.
has_ring() {
	is_whole "$1" 8
	same "$(grep -c 'efa:op_send: .* len = 777, .*tag = 0x1\b' events)" 160
	same "$(traffic "$1" 'bytes = 777')" "20:0>1 20:1>2 20:2>3 20:3>4 20:4>5 20:5>6 20:6>7 20:7>0"
}

# names_wrong_tag TRACE
names_wrong_tag() {
	local first
	first=$(user efa-trace doctor "$1" --format json | jq -r '.findings[0] | "\(.severity) \(.kind): \(.summary)"')
	[[ $first == "problem unmatched_message: Rank 3 has waited "*"tag 42 from rank 2, which sent "*"tag 41"* ]] ||
		fail "$(user efa-trace doctor "$1")"
}

# snapshot_shows_hang NUMBER REASON
snapshot_shows_hang() {
	local snapshot=trace.$JOB/snapshot-$1
	has_ring "$snapshot"
	same "$(sed -nE 's/.* efa:record_snapshot: .* reason = [( ]*"([a-z]+)".*/\1/p' events)" "$2"
	names_wrong_tag "$snapshot"
}

@test "srun with Open MPI, where each step has a trace of its own" {
	use_line srun
	sed -i 2p job.sh
	submit --ntasks 4
	ends_as COMPLETED
	has_farm trace
	has_farm trace.2
	last_line_is "recorded * from 4 processes * in $PWD/trace; *"$'\n'"efa-trace: recorded * from 4 processes * in $PWD/trace.2*"
}

@test "mpirun in an allocation" {
	use_line mpirun
	submit --ntasks 4
	ends_as COMPLETED
	has_farm trace
	last_line_is "recorded * from 4 processes *"
}

@test "torchrun in an allocation" {
	use_line torchrun
	submit
	ends_as COMPLETED
	has_ring trace
	last_line_is "recorded * from 8 processes *"
}

@test "scancel of a hung srun leaves a whole trace, with the send and the receive that do not match" {
	use_line srun
	submit SCENARIO=wrong_tag --ntasks 4
	await_hang 4
	user scancel "$JOB"
	ends_as CANCELLED
	is_whole trace 4
	same "$(user efa-trace query trace --format csv 'SELECT rank, tag & 0xffffffff, end_ns IS NULL FROM ops
		WHERE tag & 0xffffffff IN (41, 42) ORDER BY rank' | sed 1d | paste -sd ' ')" "2,41,0 3,42,1"
	names_wrong_tag trace
	same "$(user efa-trace report trace --format json | jq -r '.runtimes[]')" "Open MPI"
	last_line_is "recorded * from 4 processes *"
}

@test "scancel of a hung mpirun leaves a whole trace, in which doctor finds the cause" {
	use_line mpirun
	submit SCENARIO=wrong_tag --ntasks 4
	await_hang 4
	user scancel "$JOB"
	ends_as CANCELLED
	is_whole trace 4
	names_wrong_tag trace
}

@test "the batch script saves nothing of a job that ends well" {
	submit
	ends_as COMPLETED
	same "$(ls "trace.$JOB")" ""
	last_line_is "saved no snapshot*"
}

@test "the batch script saves a stall, and a snapshot on request" {
	sed -i 's/--stall 300 /--stall 10 /' job.sh
	submit HANG=1
	await_hang 8
	eventually test -d "trace.$JOB/snapshot-1"
	same "$(user efa-trace snapshot "trace.$JOB")" "trace.$JOB/snapshot-2"
	user scancel "$JOB"
	ends_as CANCELLED
	snapshot_shows_hang 1 stall
	snapshot_shows_hang 2 request
}

@test "the batch script saves a snapshot upon scancel" {
	submit HANG=1
	await_hang 8
	user scancel "$JOB"
	ends_as CANCELLED
	snapshot_shows_hang 1 signal
	last_line_is "saved 1 snapshot from 8 processes *"
}

# Slurm's shortest time limit is a minute, and it checks limits every 30 s.
@test "the batch script saves a snapshot at the time limit" {
	submit HANG=1 --time 1
	ends_as TIMEOUT
	snapshot_shows_hang 1 signal
	last_line_is "saved 1 snapshot from 8 processes *"
}

# Slurm's linuxproc does not kill the recorder, which is no longer a descendant of the step. So the
# recorder survives and saves the snapshot.
@test "the batch script's flight recorder is not lost to scancel --signal KILL" {
	submit HANG=1
	await_hang 8
	user scancel --signal KILL "$JOB"
	WAIT_SECONDS=150 eventually job_has_ended
	check_no_process_left
	has_ring "trace.$JOB/snapshot-1"
	names_wrong_tag "trace.$JOB/snapshot-1"
}
