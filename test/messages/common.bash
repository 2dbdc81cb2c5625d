# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records workloads that log which receive got which send, and checks the model's messages against
# those logs.
# shellcheck disable=SC2016,SC2034 # Scripts for other shells; the bats files use the variables.

load "$SOURCE/test/record/common"

efa_trace() {
	timeout 100 "$EFA_TRACE" "$@"
}

# record_ranks PROCESSES [OPTION OF RECORD]...: records test/bin/$PROGRAM into `trace`. The default
# program is `serial`, whose settings are in serial.c. With HOSTS, each rank gets its own host name
# and network namespace. RANK_ENV_0, RANK_ENV_1 and so on list variables for one rank alone.
record_ranks() {
	local rank pids=() own
	rm -rf logs trace
	mkdir logs
	for ((rank = 0; rank < $1; rank++)); do
		own=RANK_ENV_$rank
		read -ra own <<<"${!own-}"
		"${LIMITED[@]}" ${HOSTS:+unshare --uts --net sh -c 'hostname "$0" && exec "$@"' "node$((rank / ${RANKS_PER_HOST:-1}))"} \
			env SLURM_JOB_ID=9 SLURM_STEP_ID=0 "SLURM_NTASKS=$1" "SLURM_PROCID=$rank" "${own[@]}" \
			"${RECORD[@]}" --strict -o trace "${@:2}" -- "$BUILD/test/bin/${PROGRAM:-serial}" logs 2>>stderr.txt 3>&- &
		pids+=($!)
	done
	for rank in "${pids[@]}"; do
		wait "$rank" || [[ $? == "${STATUS:-0}" || ${STATUS-} == any ]] || fail "$(<stderr.txt)" || return
	done
}

# load_truth [SENT [RECEIVED]]: loads the trace's messages and the logs into the SQLite file `db`.
# In its table `checked`, each message has `sent`, the serial number of its send, and `right`, which
# says whether its receive got that number. The arguments replace the SQL for those two.
load_truth() {
	rm -f db
	efa_trace query "${TRACE:-trace}" --format csv 'SELECT * FROM messages' >messages.csv 2>warnings
	cat logs/*.log >log.csv
	sqlite3 db <<-END
		CREATE TABLE messages ($(head -n 1 messages.csv | sed 's/,/ INT, /g') INT);
		CREATE TABLE log (side, pid INT, serial INT, op INT, bytes INT, before INT, after INT);
		.import --csv --skip 1 messages.csv messages
		.import --csv log.csv log
		CREATE INDEX by_op ON log (side, pid, op, serial);
		CREATE INDEX by_time ON log (side, pid, after);
		CREATE TABLE checked AS SELECT *, (${1:-$SENT}) AS sent FROM messages m;
		ALTER TABLE checked ADD right;
		UPDATE checked AS m SET right = ${2:-$RECEIVED};
	END
}

SENT="SELECT serial FROM log WHERE side = 'send' AND pid = src_pid AND op = src_op AND log.bytes = m.bytes"
RECEIVED="EXISTS (SELECT 1 FROM log WHERE side = 'recv' AND pid = dst_pid AND op = 0 + dst_op AND serial = sent)"

sql() {
	sqlite3 -separator ' ' db "$1"
}

# Sets SENDS and JOINED. Fails if any message is joined wrongly, or if none is joined.
none_is_wrong() {
	same "wrong: $(sql 'SELECT id, bytes, protocol, basis FROM checked WHERE NOT right LIMIT 5')" "wrong: "
	same "$(sql 'SELECT count(*) - count(DISTINCT sent) FROM checked')" 0
	SENDS=$(grep -c '^send' log.csv)
	JOINED=$(sql 'SELECT count(*) FROM checked')
	echo "# joined $JOINED of $SENDS" >&3
	((JOINED > 0)) || fail "nothing is joined"
}

all_are_right() {
	none_is_wrong
	same "$JOINED" "$SENDS" || fail "$(efa_trace report trace)"
}

# The workloads' sizes are far from those at which the provider changes protocol. The provider uses
# RDMA read for only some of the longest messages, so babeltrace2 counts those.
each_has_its_protocol_and_phases() {
	same "$(sql "SELECT id, bytes, protocol, basis FROM checked WHERE basis != 'exact' OR protocol NOT GLOB CASE
		WHEN tag = '' AND data != '' THEN 'write' WHEN bytes < 8000 THEN 'eager' WHEN bytes < 65000 THEN 'medium'
		WHEN bytes < 1000000 THEN 'longcts' ELSE 'long*' END LIMIT 5")" ""
	same "$(sql "SELECT count(*) FROM checked WHERE protocol = 'longread'")" \
		"$(babeltrace2 trace | grep -c 'packet_recv_ids.*LONGREAD_...RTM' || true)"
	same "$(sql "SELECT id FROM checked WHERE wire_ns = '' OR min(queued_ns, wire_ns, unmatched_ns, transfer_ns) < 0
		OR queued_ns + wire_ns + unmatched_ns + transfer_ns != latency_ns OR latency_ns != recv_ns - send_ns LIMIT 5")" ""
}

# check_mpi RANKS LEVEL: runs $BATS_FILE_TMPDIR/serial_mpi, whose tags are 0 or more. Collectives
# have negative tags.
check_mpi() {
	rm -rf logs trace
	mkdir logs
	record --strict --level "$2" -o trace -- "${MPIRUN[@]}" -n "$1" "$BATS_FILE_TMPDIR/serial_mpi" logs 16
	local origin
	origin=$(babeltrace2 -o ctf-metadata "$(dirname "$(find trace -name metadata)")" | sed -nE 's/^\toffset = ([0-9]+);/\1/p')
	call_at() { echo "SELECT serial FROM (SELECT * FROM log WHERE side = '$1' AND pid = $2 AND after >= $3 - $origin ORDER BY after LIMIT 1) WHERE before <= $3 - $origin"; }
	load_truth "$(call_at send src_pid send_ns)" "sent IS ($(call_at recv dst_pid recv_begin_ns)) AND sent NOT NULL"
	sql 'DELETE FROM checked WHERE mpi_tag < 0'
	none_is_wrong
	((JOINED > SENDS * 95 / 100))
	[[ $2 == packets ]] || return 0
	all_are_right
	each_has_its_protocol_and_phases
	same "$(report '"\(.ranks) \(.unjoined_sends) \(.unjoined_receives)"')" "$1 0 0"
}

# report KEY [OPTION]...: prints one value of the report's JSON.
report() {
	efa_trace report "${TRACE:-trace}" --format json "${@:2}" | jq -r "$1"
}

# skew HOST OFFSET-NS PPM: puts the host's clock OFFSET-NS ahead at its first event, and slows it by
# PPM, in the trace `skewed`.
skew() {
	local directory first
	first=$(babeltrace2 --clock-cycles "skewed/$1" | sed -nE '1s/^\[0*([0-9]+).*/\1/p')
	while read -r directory; do
		babeltrace2 -o ctf-metadata "$directory" >metadata
		perl -Mbigint -pe "s/freq = 1000000000;/freq = @{[10**9 + 1000 * $3]};/;
			s/\toffset = (\d+);/my \$ns = \$1 + $2 + $first * $3 \/ (10**6 + $3); \"offset_s = @{[\$ns \/ 10**9]}; offset = @{[\$ns % 10**9 * (10**6 + $3) \/ 10**6]};\"/e" \
			metadata >"$directory/metadata"
	done < <(find "skewed/$1" -name metadata -printf '%h\n')
}
