# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Which CTF packets are read from overlapping snapshots, for a range of time, and around damage.
# shellcheck disable=SC2154 # bats sets stderr.

load common

PACKET=120

# packets DIRECTORY FIRST LAST [HOST]: writes a trace with the packets FIRST to LAST. Packet p has
# ten events, whose times and values count up from 10 * p.
packets() {
	mkdir -p "$1"
	cat >"$1/metadata" <<-END
		/* CTF 1.8 */
		typealias integer { size = 32; } := u32;
		typealias integer { size = 16; } := u16;
		clock { name = c; };
		typealias integer { size = 64; map = clock.c.value; } := time;
		typealias integer { size = 32; map = clock.c.value; } := time32;
		env { hostname = "${4-a}"; letter = '\\n'; };
		trace { major = 1; minor = 8; byte_order = le; uuid = "2a6422d0-6cee-11e0-8c08-cb07d7b3a564";
			packet.header := struct { u32 magic; u32 stream_instance_id; }; };
		stream { packet.context := struct { time timestamp_begin; time timestamp_end; u32 content_size; u32 packet_size; u32 packet_seq_num; u32 spare; };
			event.header := struct { u16 id; time32 timestamp; }; };
		event { name = e; id = 0; fields := struct { u16 n; }; };
	END
	perl -e 'for $p ($ARGV[0] .. $ARGV[1]) {
		print pack "VVQ<Q<V4", 0xc1fc1fc1, 0, 10 * $p, 10 * $p + 9, 960, 960, $p, 0;
		print pack "vVv", 0, $_, $_ for 10 * $p .. 10 * $p + 9 }' "$2" "$3" >"$1/stream"
}

# corrupt FILE OFFSET
corrupt() {
	printf XX | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

numbers() {
	efa_trace dump "$@" | awk '{ print $(NF - 1) }'
}

@test "snapshots that overlap give each event once, also where one is cut inside a shared packet" {
	packets all/1 0 3
	packets all/2 2 5
	same "$(numbers all)" "$(seq 0 59)"
	for size in $((3 * PACKET + 40)) $((3 * PACKET + 48)) $((3 * PACKET + 77)); do
		packets all/1 0 3
		truncate -s "$size" all/1/stream
		same "$(numbers all 2>/dev/null)" "$(seq 0 59)"
		same "$(value events info all 2>/dev/null)" 60
	done
}

@test "two hosts with one UUID are two traces" {
	packets all/1 0 1 a
	packets all/2 0 1 b
	same "$(value 'by_host | "\(.a) \(.b)"' info all)" "20 20"
}

@test "a packet outside the range of time is not read, so its damage goes unnoticed" {
	packets trace 0 5
	corrupt trace/stream $((PACKET + 48))
	run -0 --separate-stderr numbers trace --begin @25 --end @44
	same "$output $stderr" "$(seq 25 44) "
	run -0 --separate-stderr efa_trace query trace --format csv 'SELECT count(*) AS n FROM e WHERE time_ns >= 20'
	same "$output $stderr" $'n\n40 '
	run -0 --separate-stderr numbers trace --begin @15
	contains "$stderr" "at byte $((PACKET + 48))"
}

@test "each kind of damage in a file is reported, and so is a dangling link" {
	packets trace 0 5
	corrupt trace/stream 48
	corrupt trace/stream $((3 * PACKET))
	ln -s nowhere trace/link
	run -0 --separate-stderr numbers trace
	same "$output" "$(echo 0 && seq 10 29)"
	contains "$stderr" "the rest of the packet is left out"
	contains "$stderr" "the rest of the file is left out"
	contains "$stderr" "trace/link: No such file"
}

@test "a field that is mapped to the clock does not change its own event's time" {
	packets trace 0 0
	sed -i 's/{ u16 n; }/{ integer { size = 16; map = clock.c.value; } n; }/; s/ letter = [^;]*;//' trace/metadata
	corrupt trace/stream $((PACKET - 2))
	same "$(value end_ns info trace)" 9
}

@test "CTF 2 metadata reads the same in packets as in plain text" {
	sample two
	efa_trace dump two >expected
	for order in V N; do
		sample two
		perl -0777 -i -pe 's/(.{1,500})/pack("'"$order"' a16 '"${order}3"' C5 x3 '"$order"'", 0x75D11D57, "", 0, (8 * (44 + length $1)) x 2, 0, 0, 0, 2, 0, 352) . $1/gse' two/metadata
		efa_trace dump two | diff expected -
	done
}
