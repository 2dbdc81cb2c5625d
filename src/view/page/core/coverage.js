// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Where the page has every row of some detail, and where it has only summaries.

import { data } from './data.js';

/** @typedef {[number, number]} Range Both ends count. */

/**
 * @param {keyof import('./data.js').Rows} kind
 * @returns {Range[]}
 */
export function windowsOf(kind) {
	const reach = data.detail[kind]?.reach ?? null;
	/** @type {Range[]} */
	const windows = [];

	if (reach === null) return [[0, data.span]];
	for (const moment of reach < 0 ? [] : data.moments) {
		const last = windows.at(-1), end = Math.min(moment + reach, data.span);

		if (last && moment - reach <= last[1] + 1) last[1] = end;
		else windows.push([Math.max(moment - reach, 0), end]);
	}
	return windows;
}

/**
 * @param {keyof import('./data.js').Rows} kind
 * @param {Range} range
 */
export function covers(kind, [from, to]) {
	return windowsOf(kind).some(([begin, end]) => begin <= Math.max(from, 0) && Math.min(to, data.span) <= end);
}

/** @param {keyof import('./data.js').Rows} kind */
export function gapsOf(kind) {
	const edges = [0, ...windowsOf(kind).flat(), data.span];
	/** @type {Range[]} */
	const gaps = [];

	for (let i = 0; i < edges.length; i += 2) if (edges[i] < edges[i + 1]) gaps.push([edges[i], edges[i + 1]]);
	return gaps;
}

/** @param {Range} range */
export function isWhole([from, to]) {
	return from <= 0 && to >= data.span;
}

/**
 * The place of the first row that begins at `time` or later.
 * @param {{time: number}[]} rows
 * @param {number} time
 */
export function placeOf(rows, time) {
	let low = 0, high = rows.length;

	while (low < high) {
		const middle = (low + high) >>> 1;

		if (rows[middle].time < time) low = middle + 1;
		else high = middle;
	}
	return low;
}

/**
 * @template {{time: number}} Row
 * @param {Row[]} rows
 * @param {Range} range
 */
export function beginningIn(rows, [from, to]) {
	return rows.slice(placeOf(rows, from), placeOf(rows, Math.floor(to) + 1));
}

/**
 * @template {import('./data.js').Lasting} Row
 * @param {Row[]} rows
 * @param {Range} range
 */
export function overlapping(rows, [from, to]) {
	const found = [];

	for (let i = 0; i < rows.length && rows[i].time <= to; i++)
		if (rows[i].time + rows[i].duration >= from) found.push(rows[i]);
	return found;
}
