// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The text of each column of the Events view, searching it with regular expressions, and the side
// panel for one event.

import { data } from '../core/data.js';
import { absoluteTime, secondsText, timestampText } from '../core/format.js';
import { el, propertyList } from '../draw/dom.js';

/** @import {Event} from '../core/data-types.js' */

/**
 * A pattern that a column's text must match.
 * @typedef {{column: (typeof EVENT_COLUMNS)[number], pattern: RegExp}} Condition
 */

/** How many characters are kept before the first match when the start of a text is cut off. */
const CONTEXT_CHARS = 16;
const { names, hosts, types } = data.events;

/** @param {Event} event */
export function eventName({ type }) {
	return names[types[type].name];
}

/** @type {{id: string, title: string, text: (event: Event) => string}[]} */
export const EVENT_COLUMNS = [
	{ id: 'time', title: 'time (s)', text: ({ time }) => secondsText(time) },
	{ id: 'host', title: 'host', text: ({ host }) => hosts[host] },
	{ id: 'cpu', title: 'CPU', text: ({ cpu }) => String(cpu ?? '') },
	{ id: 'pid', title: 'pid', text: ({ pid }) => String(pid ?? '') },
	{ id: 'type', title: 'type', text: eventName },
	{
		id: 'contents',
		title: 'contents',
		text: ({ type, values }) =>
			values.map((value, i) => `${types[type].fields[i]}=${value}`).join(', '),
	},
];

/**
 * Returns null if the text is not a valid regular expression.
 * @param {string} text
 */
export function parsePattern(text) {
	try {
		return new RegExp(text, 'gi');
	} catch {
		return null;
	}
}

/**
 * Skips pairs whose column is unknown, or whose expression is empty or invalid.
 * @param {[string, string][]} pairs Each is a column's ID and a regular expression.
 * @returns {Condition[]}
 */
export function parseConditions(pairs) {
	return pairs.flatMap(([id, text]) => {
		const column = EVENT_COLUMNS.find((each) => each.id === id);
		const pattern = text && parsePattern(text);

		return column && pattern ? [{ column, pattern }] : [];
	});
}

/**
 * @param {Event} event
 * @param {Condition[]} conditions
 */
export function matchesAll(event, conditions) {
	return conditions.every(({ column, pattern }) => column.text(event).search(pattern) >= 0);
}

/**
 * Returns the text in pieces, with each match in a `mark` element.
 * @param {string} text
 * @param {RegExp | undefined} pattern
 */
export function highlighted(text, pattern) {
	const parts = [];
	let copied = 0;

	for (const { 0: match, index } of pattern ? text.matchAll(pattern) : []) {
		if (!match) continue;
		// Cut off the start of the text if the first match might not fit in the cell.
		parts.push(
			!copied && index > 2 * CONTEXT_CHARS
				? `\u2026${text.slice(index - CONTEXT_CHARS, index)}`
				: text.slice(copied, index),
			el('mark', {}, match),
		);
		copied = index + match.length;
	}
	return [...parts, text.slice(copied)];
}

/** @param {Event} event */
export function eventDetails(event) {
	const { time, host, cpu, pid, tid, type, values } = event;
	const ns = absoluteTime(time);
	const textIfKnown = (/** @type {number | null} */ number) => number !== null && String(number);

	return [
		propertyList([
			['time', timestampText(time)],
			['time_ns', String(ns)],
			['UTC', new Date(Number(ns / 1000000n)).toISOString()],
			['host', hosts[host] || null],
			['CPU', textIfKnown(cpu)],
			['pid', textIfKnown(pid)],
			['tid', textIfKnown(tid)],
		]),
		values.length > 0 && el('h2', {}, 'Fields'),
		propertyList(values.map((value, i) => [types[type].fields[i], String(value)])),
	];
}
