// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Formats numbers and times for display. An unknown value is shown as a dash.

import { data } from './data.js';

/** @import {Thread} from './data-types.js' */

export const UNKNOWN = '\u2013';

const TIME_UNITS = ['ns', '\u00b5s', 'ms', 's'];
const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
const integerFormat = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

/**
 * Formats a value to three digits, in the largest unit that fits.
 * @param {number | null} value
 * @param {number} base The ratio of each unit to the one before.
 * @param {string[]} units
 */
function withUnit(value, base, units) {
	let unit = 0;

	if (value === null) return UNKNOWN;
	for (; Math.abs(value) >= base - 0.5 && unit < units.length - 1; unit++) value /= base;
	return `${unit && Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value)} ${units[unit]}`;
}

/** @param {number | null} ns */
export function durationText(ns) {
	return withUnit(ns, 1000, TIME_UNITS);
}

/** @param {number | null} bytes */
export function sizeText(bytes) {
	return withUnit(bytes, 1024, SIZE_UNITS);
}

/** @param {number | null} bytesPerSecond */
export function rateText(bytesPerSecond) {
	return `${sizeText(bytesPerSecond)}/s`;
}

/** @param {number | null} count */
export function countText(count) {
	return count === null ? UNKNOWN : integerFormat.format(count);
}

/**
 * Formats a fraction as a percentage.
 * @param {number | null} fraction 1 is 100%.
 */
export function shareText(fraction) {
	if (fraction === null || Number.isNaN(fraction)) return UNKNOWN;
	return `${fraction && fraction < 0.1 ? Number((fraction * 100).toPrecision(2)) : Number((fraction * 100).toFixed(1))}%`;
}

/**
 * Returns text such as "1 event" or "2 processes".
 * @param {number} count
 * @param {string} noun
 */
export function countedNoun(count, noun) {
	return `${countText(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/**
 * Formats a page time as seconds since the trace's first event, which is how --begin counts.
 * @param {number} time
 */
export function secondsText(time, digits = 9) {
	return ((time + data.offset) / 1e9).toFixed(digits);
}

/** @param {number} time */
export function timestampText(time) {
	return `${secondsText(time)} s`;
}

/**
 * Converts a page time to the absolute `time_ns` of the SQL tables, which needs a BigInt.
 * @param {number} time
 */
export function absoluteTime(time) {
	return BigInt(data.zero) + BigInt(data.offset) + BigInt(Math.round(time));
}

/** @param {Thread | undefined} thread */
export function threadText(thread) {
	return thread ? `${thread.name || 'thread'} ${thread.tid ?? ''}`.trim() : 'an unlisted thread';
}
