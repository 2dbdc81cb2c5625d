# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Two nodes, made from namespaces with their own host names, clocks and loopback.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

OFFSET=86400

# on_node RANK COMMAND...: node1's clock is a day ahead. The software device connects the two nodes.
on_node() {
	"${LIMITED[@]}" unshare --uts --net --time --fork --monotonic $(($1 * OFFSET)) \
		sh -c 'hostname "node$1" && shift && exec "$@"' sh "$1" \
		env SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_NTASKS=2 "SLURM_PROCID=$1" "${@:2}" 3>&-
}

# start_nodes OPTION...: each node runs the `hang` scenario.
start_nodes() {
	needs_root
	: >stderr.txt
	for node in 0 1; do
		on_node "$node" "${RECORD[@]}" -o trace "$@" -- "$CLIENT" hang "call_log$node" >>out 2>>stderr.txt &
		NODES[node]=$!
	done
	touch out
	eventually has_lines 4 'under way'
}

release_node() {
	touch "call_log$1.go"
	wait "${NODES[$1]}"
}

@test "two nodes write side by side, and the last to finish prints the summary for both" {
	start_nodes
	same "$(marked_pids lttng-sessiond | wc -l)" 2
	release_node 1
	same "$(<stderr.txt)" ""
	release_node 0
	printed_one_line "from 4 processes on 2 nodes"
	same "$(echo trace* trace/*)" "trace trace/node0 trace/node1"

	local ahead=()
	for node in 0 1; do
		read_trace "trace/node$node"
		same "$(events 'setup_process|record_options' host | sort -u)" "node$node"
		same "$(count op_send)" 20
		read -r time realtime < <(events record_clock moment=start time realtime)
		ahead+=($((time - realtime)))
	done
	same $(((ahead[1] - ahead[0] + 500000000) / 1000000000)) "$OFFSET"
	# LTTng maps each node's clock to the time of day, so together they span less than the test took.
	babeltrace2 --clock-seconds trace >both
	same "$(awk '/efa:op_send:/ { print $3 }' both | count_equal_lines)" "20 node0,20 node1"
	(($(sed -n '$s/^\[\([0-9]*\).*/\1/p' both) - $(sed -n '1s/^\[\([0-9]*\).*/\1/p' both) < 300))
}

@test "a message goes from one node to the other" {
	needs_root
	# fi_pingpong's control connection needs both ends in one network namespace.
	on_node() {
		"${LIMITED[@]}" unshare --uts --time --fork --monotonic $(($1 * OFFSET)) \
			sh -c 'hostname "node$1" && shift && exec "$@"' sh "$@" 2>>stderr.txt 3>&-
	}
	port=$(free_port)
	pingpong=("${RECORD[@]}" -o trace -- fi_pingpong -p efa -e rdm -S 777 -I 50)
	on_node 0 "${pingpong[@]}" -B "$port" &
	wait_for_port "$port" $!
	on_node 1 "${pingpong[@]}" -P "$port" 127.0.0.1
	wait $!
	printed_one_line "from 2 processes on 2 nodes"
	for node in 0 1; do
		read_trace "trace/node$node"
		same "$(events 'op_send.*' len | awk '$1 >= 777' | wc -l)" 50
	done
}

@test "a snapshot that a third machine requests has both nodes" {
	start_nodes --flight
	same "$("${LIMITED[@]}" "$EFA_TRACE" snapshot trace)" trace/snapshot-1
	same "$(ls trace/snapshot-1)" $'node0\nnode1'
	read_trace trace/snapshot-1
	same "$(count record_pending) $(count setup_endpoint)" "6 4"
	release_node 0
	release_node 1
	printed_one_line "saved 1 snapshot from 4 processes on 2 nodes"
}

@test "a crash on one node saves a snapshot on both" {
	start_nodes --flight
	kill -KILL "$(sed -n '/^0: under way/ { s/.* //p; q }' out)"
	# A launcher may end every node once one rank has exited, so both must have saved by then.
	wait -n "${NODES[@]}" || true
	same "$(find trace/.efa-trace -name 'saved.1.*' | wc -l)" 2
	touch call_log{0,1}.go
	wait "${NODES[@]}" || true
	read_trace trace/snapshot-1
	same "$(events record_snapshot reason asked_by | sort -u | grep -c '^crash node[01]$')" 1
	same "$(count record_snapshot) $(count record_pending)" "2 6"
	printed_one_line "saved 1 snapshot "
}

@test "a node that has died is named as missing from a snapshot" {
	start_nodes --flight
	# Create the state files of a node that lost power some minutes ago.
	state=$(echo trace/.efa-trace/*)
	cp "$state/node.node1" "$state/node.node2"
	touch -d '5 minutes ago' "$state/live.node2"
	run -1 "${LIMITED[@]}" "$EFA_TRACE" snapshot trace
	contains "$output" "the snapshot lacks node2: its recorder is gone"
	same "$(ls trace/snapshot-1)" $'node0\nnode1'
	release_node 1
	release_node 0
	printed_one_line "on 1 node, whose recorder was killed"
}
