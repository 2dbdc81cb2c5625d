// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Sums a quantity over a range of time for each item, such as bytes for each NIC. A sum is exact
// where the page has full detail. Elsewhere it is estimated from the bins of a series.

import { hasFullDetail, isFullRange } from './coverage.js';
import { data } from './data.js';

/** @import {Range} from './coverage.js' */
/** @import {DetailRows, Series} from './data-types.js' */

/**
 * Adds `value` to an item's sum, spread evenly from `begin` to `end`.
 * @typedef {(item: number, begin: number, end: number, value: number) => void} AddValue
 */

/**
 * A quantity that can be summed.
 * @typedef {object} SumSource
 * @property {Series} series The quantity in bins, for all of the page's time.
 * @property {keyof DetailRows} [kind] The kind of detail that `rows` reads.
 * @property {(range: Range, add: AddValue) => void} [rows] Calls `add` for each row of detail in
 *   the range. It must measure the same quantity as `series`.
 */

/**
 * Whether the source can be summed from detail over the whole range.
 * @param {SumSource} source
 * @param {Range} range
 */
export function hasRows({ kind }, range) {
	return kind !== undefined && hasFullDetail(kind, range);
}

/**
 * Calls `add` for each bin that overlaps the range and is not 0.
 * @param {Series} series
 * @param {Range} range
 * @param {AddValue} add
 */
function forEachBin({ width, strips }, [from, to], add) {
	strips.forEach((strip, item) => {
		const last = Math.min(strip.length - 1, Math.floor(to / width) - strip[0] + 1);

		for (let i = Math.max(1, Math.floor(from / width) - strip[0] + 1); i <= last; i++) {
			const begin = (strip[0] + i - 1) * width;

			if (strip[i]) add(item, begin, Math.min(begin + width, data.span), strip[i]);
		}
	});
}

/**
 * Divides the range into columns of equal duration. Returns the sums by group and then by column.
 * @param {SumSource} source
 * @param {Range} range
 * @param {number} count The number of columns.
 * @param {number} groups The number of groups.
 * @param {(item: number) => number} groupOf An item whose group is out of range is skipped.
 */
export function sumByColumn(source, range, count, groups, groupOf) {
	const [from, to] = range;
	const scale = count / (to - from);
	const sums = Array.from({ length: groups }, () => new Float64Array(count));
	/** @type {AddValue} */
	const add = (item, begin, end, value) => {
		const columns = sums[groupOf(item)];
		const left = (begin - from) * scale;
		const right = (end - from) * scale;

		if (!columns) return;
		if (end <= begin && begin >= from && begin <= to)
			columns[Math.min(Math.floor(left), count - 1)] += value;
		for (let i = Math.max(Math.floor(left), 0); end > begin && i < Math.min(right, count); i++)
			columns[i] += (value * (Math.min(right, i + 1) - Math.max(left, i))) / (right - left);
	};

	if (source.rows && hasRows(source, range)) source.rows(range, add);
	else forEachBin(source.series, range, add);
	return sums;
}

/**
 * Returns each item's sum over the range. Over the full range, the bins are exact too.
 * @param {SumSource} source
 * @param {Range} range
 * @returns {{values: Float64Array, isExact: boolean}}
 */
export function sumByItem(source, range) {
	const [from, to] = range;
	const values = new Float64Array(source.series.strips.length);
	/** @type {AddValue} */
	const add = (item, begin, end, value) => {
		if (end <= begin) values[item] += begin >= from && begin <= to ? value : 0;
		else
			values[item] +=
				(value * Math.max(Math.min(end, to) - Math.max(begin, from), 0)) / (end - begin);
	};

	if (source.rows && !isFullRange(range) && hasRows(source, range)) source.rows(range, add);
	else forEachBin(source.series, range, add);
	return { values, isExact: isFullRange(range) || hasRows(source, range) };
}

/**
 * Returns the indexes of the values that are not 0, with the largest value's first.
 * @param {ArrayLike<number>} values
 */
export function indexesByValue(values) {
	return Array.from(values, (_, item) => item)
		.filter((item) => values[item])
		.sort((a, b) => values[b] - values[a]);
}

/** @param {Iterable<number>} values */
export function sumOf(values) {
	let sum = 0;

	for (const value of values) sum += value;
	return sum;
}

/**
 * Returns the largest value, but at least 0. Unlike Math.max(), it takes any number of values.
 * @param {Iterable<number>} values
 */
export function maxOf(values) {
	let max = 0;

	for (const value of values) max = Math.max(max, value);
	return max;
}
