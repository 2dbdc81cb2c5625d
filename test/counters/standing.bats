# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A trace's counters show the receives that wait behind a pool of standing buffers.

load common

final_recvs() {
	"$BUILD/test/bin/final-recvs" "$1" | sort
}

# shows_pool STATE POOL: checks the last readings of the scenario `standing`.
shows_pool() {
	read_trace trace
	same "$(events count_endpoint "pid=${PIDS[0]}" state pending | tail -n 1)" "$1 $(($2 + 2))"
	same "$(events count_pending "pid=${PIDS[0]}" count len flags any_count other_len other_tag other_flags | tail -n 1)" \
		"$(($2 + 2)) 64 0x0 $2 100 0xABC0000000000000 0x1"
	same "$(events count_pending "pid=${PIDS[1]}" count any_count other_since other_len | tail -n 1)" "1 1 0 0"
	same "$(final_recvs trace)" "split any=1 others=0
split any=$2 others=2 tag=ABC0000000000000 ignore=F len=100 from=${PIDS[1]} answered=1 later=1"
}

@test "a killed process's last reading has the oldest receive behind the pool" {
	POOL=300 start_client --level counters standing
	post_behind_pool
	kill -KILL "${PIDS[@]}"
	finish 137
	shows_pool ended 300
	same "$(events record_pending "pid=${PIDS[0]}" len | uniq -c | xargs)" "256 64 1 100 1 200"
	same "$(events count_pending "pid=${PIDS[0]}" other_since other_op other_context other_peer | tail -n 1)" \
		"$(events record_pending len=100 time op context peer)"
}

@test "so has that of an endpoint that was closed" {
	POOL=8 start_client --level counters standing
	post_behind_pool
	release_client
	shows_pool closed 8
}

@test "a trace of the first release does not tell the receives apart" {
	same "$(final_recvs "$SOURCE/test/fixtures/schema-1/hung/snapshot-1")" \
		"unsplit any=0 others=3 tag=ABC0000000000000 ignore=0 len=100 from=-1 answered=1 later=0"
}
