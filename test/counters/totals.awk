# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Prints the latest value of each row of the count_* events, in the format of expected.awk.

function bucket_start(bucket, steps,    shift) {
	shift = bucket < steps ? 0 : int(bucket / steps) - 1
	return (bucket - shift * steps) * 2 ^ shift
}

# Checks the event's histogram against its exact sum, minimum and maximum, by the formula in
# docs/reference/events.md.
function histogram(    steps, n, part, at, i, timed, least, most) {
	steps = 2 ^ f["precision"]
	at = f["first_bucket"]
	gsub(/[][ ]/, "", f["buckets"])
	n = split(f["buckets"], part, ",")
	for (i = 1; i <= n; i++) {
		timed += part[i]
		least += part[i] * bucket_start(at + i - 1, steps)
		most += part[i] * (bucket_start(at + i, steps) - 1)
	}
	if (timed != f["timed"] + 0 || f["sum"] + 0 < least || f["sum"] + 0 > most)
		return " with a wrong histogram"
	if (n && (f["min"] + 0 < bucket_start(at, steps) || f["min"] + 0 >= bucket_start(at + 1, steps) ||
		  f["max"] + 0 < bucket_start(at + n - 1, steps) || f["max"] + 0 >= bucket_start(at + n, steps)))
		return " with wrong extremes"
	return ""
}

$1 ~ /^count_/ { of = f["ep"] " " f["kind"] }
$1 == "count_size" { row["size " of " " f["size"]] = f["count"] " " f["bytes"] " " f["timed"] histogram() }
$1 == "count_peer" {
	row["peer " of " " f["peer"]] = f["count"] " " f["bytes"] " " f["timed"] " " f["errors"] histogram()
}
$1 == "count_error" { row["error " of " " f["status"] " " f["vendor"] " " f["refused"]] = f["count"] }
$1 == "count_busy" { row["busy " of] = f["spins"] " " f["calls"] " " f["duration"] }
$1 == "count_endpoint" && f["posted"] + 0 { row["posted " f["ep"]] = f["posted"] }

END {
	for (key in row)
		print key, row[key]
}
