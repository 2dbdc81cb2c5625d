// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Tells in which ranges of time the page has every row of a kind of detail, and finds the rows of a
// range. Outside those ranges, views must use the summaries.

import { data } from './data.js';

/** @import {DetailRows, Interval} from './data-types.js' */

/** @typedef {[number, number]} Range A start and an end time, both inclusive. */

/**
 * Returns the ranges in which the page has every row of `kind`, in order and without overlap.
 * @param {keyof DetailRows} kind
 * @returns {Range[]}
 */
export function detailRanges(kind) {
	const reach = data.detail[kind]?.reach ?? null;
	/** @type {Range[]} */
	const ranges = [];

	if (reach === null) return [[0, data.span]];
	for (const moment of reach < 0 ? [] : data.moments) {
		const last = ranges.at(-1);
		const end = Math.min(moment + reach, data.span);

		if (last && moment - reach <= last[1] + 1) last[1] = end;
		else ranges.push([Math.max(moment - reach, 0), end]);
	}
	return ranges;
}

/**
 * Whether the page has every row of `kind` in the range.
 * @param {keyof DetailRows} kind
 * @param {Range} range
 */
export function hasFullDetail(kind, [from, to]) {
	return detailRanges(kind).some(
		([begin, end]) => begin <= Math.max(from, 0) && Math.min(to, data.span) <= end,
	);
}

/**
 * Returns the ranges in which the page may lack rows of `kind`.
 * @param {keyof DetailRows} kind
 */
export function detailGaps(kind) {
	const edges = [0, ...detailRanges(kind).flat(), data.span];
	/** @type {Range[]} */
	const gaps = [];

	for (let i = 0; i < edges.length; i += 2)
		if (edges[i] < edges[i + 1]) gaps.push([edges[i], edges[i + 1]]);
	return gaps;
}

/**
 * Whether the range covers all of the page's time.
 * @param {Range} range
 */
export function isFullRange([from, to]) {
	return from <= 0 && to >= data.span;
}

/**
 * Returns the index of the first row that begins at `time` or later.
 * @param {{time: number}[]} rows In order of time.
 * @param {number} time
 */
export function lowerBound(rows, time) {
	let low = 0;
	let high = rows.length;

	while (low < high) {
		const middle = (low + high) >>> 1;

		if (rows[middle].time < time) low = middle + 1;
		else high = middle;
	}
	return low;
}

/**
 * @template {{time: number}} Row
 * @param {Row[]} rows In order of time.
 * @param {Range} range
 */
export function rowsBeginningIn(rows, [from, to]) {
	return rows.slice(lowerBound(rows, from), lowerBound(rows, Math.floor(to) + 1));
}

/**
 * @template {Interval} Row
 * @param {Row[]} rows In order of time.
 * @param {Range} range
 */
export function rowsOverlapping(rows, [from, to]) {
	const matches = [];

	for (let i = 0; i < rows.length && rows[i].time <= to; i++)
		if (rows[i].time + rows[i].duration >= from) matches.push(rows[i]);
	return matches;
}
