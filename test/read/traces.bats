# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The reader against babeltrace2, and against traces whose content is known.

load common

@test "dump equals babeltrace2 on our own fixtures, and on the corner cases of CTF 1.8" {
	sample odd
	for trace in "$FIXTURE" "$UPSTREAM"/*/ odd; do
		oracle "$trace" >expected
		(($(wc -l <expected) >= 3))
		for threads in 1 2 5; do
			efa_trace dump "$trace" --threads "$threads" | diff expected -
		done
	done
}

@test "the field classes that only CTF 2 has" {
	sample two
	TZ=UTC efa_trace dump two | tr '\377' '!' >printed
	diff printed - <<-'END'
		[00:01:00.300000000] (+?.?????????) two: { small = -123456, huge = ( "all \"12345678901234567890\"" : container = 18446744073709551615 ), has = true, maybe = { 42 }, n = 2, inner = { blob = [ [0] = 0xDE, [1] = 0xAD ] }, wide = "é€", mirror = 128, which = { "=1!" } }
		[00:01:00.389000000] (+0.089000000) two: { small = 3, huge = ( <unknown> : container = 0 ), has = false, maybe = <none>, n = 0, inner = { blob = [ ] }, wide = "", mirror = 96, which = { 9 } }
	END
}

@test "JSON lines and CSV hold the same values, and text stays text" {
	sample two
	efa_trace dump two --format json >lines
	contains "$(<lines)" '"huge":18446744073709551615,'
	same "$(head -n 1 lines | jq -c '[.time_ns, .host, .pid, .name, .fields.inner, .fields.has, .fields.which]')" \
		'[60300000000,null,null,"two",{"blob":[222,173]},true,"=1�"]'
	efa_trace dump two --format csv >table.csv
	same "$(sqlite3 :memory: '.import --csv table.csv t' 'SELECT fields FROM t' | jq -c .)" "$(jq -c .fields lines)"
	same "$(efa_trace query two --format csv "SELECT substr(which, 1, 2) AS w, -5 AS n FROM two LIMIT 1")" $'w,n\n\'=1,-5'
}

@test "many traces under one directory, with odd names, a loop of links and a second copy" {
	sample odd
	mkdir -p "all/a b/é" all/copy
	cp -r "$FIXTURE" "all/a b/é/one"
	cp -r odd all/-other
	cp -r "$FIXTURE" all/copy
	ln -s .. all/copy/up
	echo junk >"all/a b/é/one/._channel0_0"
	efa_trace dump all >printed 2>stderr.txt
	same "$(<stderr.txt)" ""
	same "$(wc -l <printed)" $(($(oracle "$FIXTURE" | wc -l) + 3))
}

@test "10,000 stream files, under a limit of 1,024 open files" {
	mkdir many
	cat >many/metadata <<-'END'
		/* CTF 1.8 */
		typealias integer { size = 32; } := u32;
		trace { major = 1; minor = 8; byte_order = le; };
		stream { event.header := struct { u32 timestamp; }; };
		event { name = tick; fields := struct { u32 n; }; };
	END
	# Stream s has the numbers s, s + 10000 and so on, each at that time, and is longer than one read.
	perl -e 'for $s (0 .. 9999) { open F, ">many/s$s"; print F map { pack "VV", $_, $_ } map { $s + 10000 * $_ } 0 .. ($s % 100 ? 2 : 999) }'
	ulimit -n 1024
	same "$(value events info many)" 129700
	efa_trace dump many | awk '{ print $(NF - 1) }' >numbers
	sort -c -n -u numbers
	same "$(wc -l <numbers)" 129700
}

@test "--begin and --end give just the events between, with each syntax for a time" {
	range_is_exact "$FIXTURE"
	range_is_exact "$UPSTREAM/mpi4"
}
