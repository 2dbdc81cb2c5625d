// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Gets expected values from `efa-trace query` and `doctor`, and compares the page's text with them.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

export const [trace, file, ...checks] = process.argv.slice(2);

export function efaTrace(command, ...args) {
	return execFileSync(`${process.env.BUILD}/efa-trace`, [command, trace, ...args], {
		encoding: 'utf8',
		timeout: 100000,
		maxBuffer: 1 << 28,
		stdio: 'pipe',
	});
}

// The absolute time of the trace's first event, from which the page's times count. It is text
// because a JavaScript number cannot hold it exactly. In SQL for queryRows(), write it as ZERO.
export const zero = efaTrace('dump', '--format', 'csv', '--end', '0s').split('\n')[1].split(',')[0];

export function queryRows(sql) {
	return JSON.parse(efaTrace('query', '--format', 'json', sql.replaceAll('ZERO', zero))).map(
		Object.values,
	);
}

export const queryRow = (sql) => queryRows(sql)[0];

export const [span] = queryRow('SELECT max(time_ns) - ZERO FROM events');

// Compares two lists of rows in any order.
export function assertSameRows(actual, expected) {
	assert.ok(expected.length, 'the trace has such rows');
	assert.deepEqual(actual.map(String).sort(), expected.map(String).sort());
}

export function assertNear(actual, expected, tolerance) {
	assert.ok(
		Math.abs(actual - expected) <= tolerance,
		`${actual} is not within ${tolerance} of ${expected}`,
	);
}

const UNITS = {
	'': 1,
	ns: 1,
	'\u00b5s': 1e3,
	ms: 1e6,
	s: 1e9,
	B: 1,
	KiB: 2 ** 10,
	MiB: 2 ** 20,
	GiB: 2 ** 30,
	TiB: 2 ** 40,
	'%': 0.01,
};

// Converts text such as "1.5 ms" or "4 KiB" to nanoseconds, bytes or a plain number.
export function parseValue(text) {
	const [, number, unit] = text.replaceAll(',', '').match(/(-?[\d.]+) ?([\w\u00b5%]*)/);

	return number * UNITS[unit];
}

// Checks a formatted value, which has three significant digits.
export function assertFormatted(text, expected, relativeTolerance = 0.006) {
	assertNear(parseValue(text), expected, Math.abs(expected) * relativeTolerance);
}
