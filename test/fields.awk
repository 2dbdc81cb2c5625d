# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Splits each event line of read_trace() into the array f, indexed by field name. over_events()
# loads this file before the awk program that uses f.

BEGIN { FS = "\t" }

{
	split("", f)
	f["event"] = $1
	for (i = 2; i <= NF; i++) {
		at = index($i, "=")
		f[substr($i, 1, at - 1)] = substr($i, at + 1)
	}
}

# Whether a hexadecimal number has the bit of value `bit` set.
function has(hex, bit,    value, i) {
	for (i = 3; i <= length(hex); i++)
		value = value * 16 + index("0123456789ABCDEF", substr(hex, i, 1)) - 1
	return int(value / bit) % 2
}
